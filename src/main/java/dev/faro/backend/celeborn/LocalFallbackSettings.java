package dev.faro.backend.celeborn;

import dev.faro.config.Flags;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.SparkConf;

/**
 * Reads Celeborn's own settings that force a shuffle to local disk or forbid that, including their
 * older names.
 */
final class LocalFallbackSettings {
  static final String KEY = "spark.celeborn.client.spark.shuffle.fallback.policy";

  private static final List<String> VALUES = List.of("AUTO", "ALWAYS", "NEVER");
  private static final List<String> FORCE_KEYS =
      List.of(
          "spark.celeborn.client.spark.shuffle.forceFallback.enabled",
          "spark.celeborn.shuffle.forceFallback.enabled");
  private static final List<String> THRESHOLD_KEYS =
      List.of(
          "spark.celeborn.client.spark.shuffle.fallback.numPartitionsThreshold",
          "spark.celeborn.shuffle.forceFallback.numPartitionsThreshold",
          "spark.celeborn.client.spark.shuffle.forceFallback.numPartitionsThreshold");

  private final String policy;
  private final Optional<String> forcingKey;
  private final Optional<String> thresholdKey;
  private final long threshold;

  LocalFallbackSettings(SparkConf conf) {
    policy = conf.get(KEY, "AUTO").trim().toUpperCase(Locale.ROOT);
    if (!VALUES.contains(policy)) {
      throw refusal(conf, KEY, "one of " + String.join(", ", VALUES));
    }
    forcingKey = firstSet(conf, FORCE_KEYS).filter(key -> Flags.isOn(conf, key));
    thresholdKey = firstSet(conf, THRESHOLD_KEYS);
    threshold = thresholdKey.map(key -> number(conf, key)).orElse(Long.MAX_VALUE);
  }

  /** Throws {@link IllegalArgumentException} for a value that Celeborn would refuse. */
  static void check(SparkConf conf) {
    var unused = new LocalFallbackSettings(conf);
  }

  Optional<String> demandsLocal(int partitions) {
    if (policy.equals("ALWAYS")) {
      return Optional.of(KEY + " is ALWAYS");
    }
    return forcingKey
        .filter(key -> policy.equals("AUTO"))
        .map(key -> key + " is on")
        .or(
            () ->
                thresholdKey
                    .filter(key -> partitions >= threshold)
                    .map(key -> "its %d partitions reach %s".formatted(partitions, key)));
  }

  Optional<String> forbidsLocal() {
    return policy.equals("NEVER") ? Optional.of(KEY + " is NEVER") : Optional.empty();
  }

  private static Optional<String> firstSet(SparkConf conf, List<String> keys) {
    return keys.stream().filter(conf::contains).findFirst();
  }

  private static long number(SparkConf conf, String key) {
    try {
      return Long.parseLong(conf.get(key).trim());
    } catch (NumberFormatException e) {
      throw refusal(conf, key, "a whole number");
    }
  }

  private static IllegalArgumentException refusal(SparkConf conf, String key, String allowed) {
    return new IllegalArgumentException(
        "%s is '%s', but it must be %s. Correct it, or remove it."
            .formatted(key, conf.get(key), allowed));
  }
}
