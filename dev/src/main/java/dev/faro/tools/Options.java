package dev.faro.tools;

import static dev.faro.tools.ToolException.badInput;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Command-line flags, each written as {@code --flag VALUE} or {@code --flag=VALUE}. */
public final class Options {
  // Below this, TPC-H has too few suppliers to give each part four.
  private static final BigDecimal MIN_SCALE = new BigDecimal("0.001");

  private final Map<String, List<String>> values = new HashMap<>();

  public Options(String[] arguments, String... flags) {
    Deque<String> remaining = new ArrayDeque<>(List.of(arguments));
    while (!remaining.isEmpty()) {
      String[] parts = remaining.pop().split("=", 2);
      String flag = parts[0];
      if (!List.of(flags).contains(flag)) {
        throw badInput(
            "unknown option '%s'; use %s or --help".formatted(flag, String.join(", ", flags)));
      }
      String value = parts.length == 2 ? parts[1] : remaining.poll();
      if (value == null || value.isEmpty() || value.startsWith("--")) {
        throw badInput(flag + " needs a value; see --help");
      }
      values.computeIfAbsent(flag, unused -> new ArrayList<>()).add(value);
    }
  }

  public Optional<String> text(String flag) {
    List<String> given = values.getOrDefault(flag, List.of());
    if (given.size() > 1) {
      throw badInput(flag + " is given more than once; keep one");
    }
    return given.stream().findFirst();
  }

  public Optional<Path> path(String flag) {
    return text(flag).map(value -> Path.of(value).toAbsolutePath().normalize());
  }

  public int count(String flag, int minimum, int fallback) {
    String value = text(flag).orElse(Integer.toString(fallback));
    if (!value.matches("\\d{1,9}") || Integer.parseInt(value) < minimum) {
      throw badInput(
          "%s is '%s'; give a whole number of at least %d".formatted(flag, value, minimum));
    }
    return Integer.parseInt(value);
  }

  public double scale(String flag, double fallback) {
    String value = text(flag).orElse(Double.toString(fallback));
    if (!value.matches("\\d*\\.?\\d+") || new BigDecimal(value).compareTo(MIN_SCALE) < 0) {
      throw badInput("%s is '%s'; give a number of at least %s".formatted(flag, value, MIN_SCALE));
    }
    return Double.parseDouble(value);
  }

  public Map<String, String> settings(String flag) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String value : values.getOrDefault(flag, List.of())) {
      String[] parts = value.split("=", 2);
      if (parts.length < 2 || !parts[0].startsWith("spark.")) {
        throw badInput("%s is '%s'; write it as spark.KEY=VALUE".formatted(flag, value));
      }
      settings.put(parts[0], parts[1]);
    }
    return settings;
  }

  /** The candidates that a comma-separated list names, in the order of the list. */
  public <T> Optional<List<T>> choices(
      String flag, List<T> candidates, Function<T, String> nameOf) {
    List<String> known = candidates.stream().map(nameOf).toList();
    Optional<List<String>> names = text(flag).map(value -> List.of(value.split("\\s*,\\s*", -1)));
    for (String name : names.orElse(List.of())) {
      if (!known.contains(name)) {
        throw badInput(
            "%s names '%s'; choose from %s".formatted(flag, name, String.join(", ", known)));
      }
    }
    return names.map(
        all -> all.stream().distinct().map(name -> candidates.get(known.indexOf(name))).toList());
  }
}
