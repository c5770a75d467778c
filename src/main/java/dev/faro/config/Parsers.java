package dev.faro.config;

import dev.faro.config.Setting.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.network.util.JavaUtils;

/**
 * Provides the parsers for the values of Faro's settings, which accept the same units and spellings
 * as Spark's own settings.
 */
final class Parsers {
  /**
   * A number with a decimal point must have a unit, because "1.000" could also mean one thousand.
   */
  private static final Pattern AMOUNT =
      Pattern.compile("(-?\\d+(?:\\.\\d+(?=\\h*[a-z]))?)\\h*([a-z]*)");

  private Parsers() {}

  static Values<Boolean> flag() {
    return choice(List.of(true, false));
  }

  static <E extends Enum<E>> Values<E> choice(Class<E> type) {
    return choice(Arrays.asList(type.getEnumConstants()));
  }

  static Values<String> name(String allowed) {
    return new Values<>(allowed, text -> Optional.of(lowerCase(text)).filter(n -> !n.isEmpty()));
  }

  static Values<String> text(String allowed) {
    return new Values<>(allowed, Optional::of);
  }

  static Values<List<String>> list(String allowed) {
    return new Values<>(
        allowed,
        text ->
            Optional.of(
                Arrays.stream(text.split(","))
                    .map(String::trim)
                    .filter(item -> !item.isEmpty())
                    .toList()));
  }

  static Values<Integer> integer(int min, int max) {
    return range(
        "a whole number",
        "in digits alone, such as 4096",
        text -> new BigDecimal(new BigInteger(text)),
        BigDecimal::intValue,
        "" + min,
        "" + max);
  }

  /** Accepts the ports that Spark accepts for its own services. */
  static Values<Integer> port() {
    Values<Integer> number = integer(0, 65_535);
    return new Values<>(
        "0, or a port from 1024 to 65535",
        text -> number.parser().apply(text).filter(port -> port == 0 || port >= 1024));
  }

  static Values<Long> size(String min, String max) {
    return range(
        "a size",
        "as a number and a unit, such as 512k, 64m or 1.5g",
        text ->
            amount(
                text,
                unit -> JavaUtils.byteStringAsBytes("1" + unit.replaceFirst("(?<=^.)ib?$", ""))),
        BigDecimal::longValue,
        min,
        max);
  }

  static Values<Duration> duration(String min, String max) {
    return range(
        "a time",
        "as a number and a unit, such as 500ms, 30s or 2min",
        text ->
            amount(
                    text,
                    unit ->
                        JavaUtils.timeStringAs(
                            "1" + (unit.isEmpty() ? "ms" : unit), TimeUnit.MICROSECONDS))
                .movePointLeft(3),
        millis -> Duration.ofMillis(millis.longValue()),
        min,
        max);
  }

  private static <T> Values<T> choice(List<T> choices) {
    List<String> names = choices.stream().map(choice -> lowerCase(choice.toString())).toList();
    int last = names.size() - 1;
    return new Values<>(
        String.join(", ", names.subList(0, last)) + " or " + names.get(last),
        text -> Optional.of(names.indexOf(lowerCase(text))).filter(i -> i >= 0).map(choices::get));
  }

  private static <T> Values<T> range(
      String what,
      String spelling,
      Function<String, BigDecimal> parser,
      Function<BigDecimal, T> convert,
      String min,
      String max) {
    return new Values<>(
        what + " from " + min + " to " + max,
        text -> {
          try {
            return Optional.of(parser.apply(text))
                .filter(value -> value.compareTo(parser.apply(min)) >= 0)
                .filter(value -> value.compareTo(parser.apply(max)) <= 0)
                .map(convert);
          } catch (NumberFormatException e) {
            throw new NumberFormatException("written " + spelling);
          }
        });
  }

  /**
   * Parses a number with one of Spark's units. It also accepts a fraction, a space before the unit,
   * and the {@code i} of {@code MiB}.
   */
  private static BigDecimal amount(String text, ToLongFunction<String> sizeOfUnit) {
    Matcher parts = AMOUNT.matcher(lowerCase(text));
    if (!parts.matches()) {
      throw new NumberFormatException();
    }
    return new BigDecimal(parts.group(1))
        .multiply(BigDecimal.valueOf(sizeOfUnit.applyAsLong(parts.group(2))));
  }

  private static String lowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
