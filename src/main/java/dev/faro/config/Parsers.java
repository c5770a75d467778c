package dev.faro.config;

import dev.faro.config.Setting.Values;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.network.util.JavaUtils;

/** Reads values as Spark reads its own, with Spark's parsers where it has them. */
final class Parsers {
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
    return range("a whole number", Integer::valueOf, "" + min, "" + max);
  }

  /** The ports that Spark's own services take. */
  static Values<Integer> port() {
    Values<Integer> number = integer(0, 65_535);
    return new Values<>(
        "0, or a port from 1024 to 65535",
        text -> number.parser().apply(text).filter(port -> port == 0 || port >= 1024));
  }

  static Values<Long> size(String min, String max) {
    return range("a size", JavaUtils::byteStringAsBytes, min, max);
  }

  static Values<Duration> duration(String min, String max) {
    return range("a time", text -> Duration.ofMillis(JavaUtils.timeStringAsMs(text)), min, max);
  }

  private static <T> Values<T> choice(List<T> choices) {
    List<String> names = choices.stream().map(choice -> lowerCase(choice.toString())).toList();
    int last = names.size() - 1;
    return new Values<>(
        String.join(", ", names.subList(0, last)) + " or " + names.get(last),
        text -> Optional.of(names.indexOf(lowerCase(text))).filter(i -> i >= 0).map(choices::get));
  }

  private static <T extends Comparable<T>> Values<T> range(
      String what, Function<String, T> parser, String min, String max) {
    return new Values<>(
        what + " from " + min + " to " + max,
        text -> {
          try {
            return Optional.of(parser.apply(text))
                .filter(value -> value.compareTo(parser.apply(min)) >= 0)
                .filter(value -> value.compareTo(parser.apply(max)) <= 0);
          } catch (IllegalArgumentException malformed) {
            return Optional.empty();
          }
        });
  }

  private static String lowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
