package dev.faro;

import dev.faro.config.Settings;
import dev.faro.runtime.FallbackPolicy;
import java.util.Arrays;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets an application that sets {@code spark.faro.enabled=false} start even if Faro cannot. This
 * runs even when the jar was built for another Spark version, so it uses nothing that differs
 * between versions.
 */
final class OffSwitch {
  private static final Logger LOG = LoggerFactory.getLogger(OffSwitch.class);
  private static final String EXTENSIONS = "spark.sql.extensions";

  private OffSwitch() {}

  /** Starts Faro. If that fails while Faro is switched off, the application runs without it. */
  static <T> Optional<T> guard(SparkConf conf, Supplier<T> start) {
    try {
      return Optional.of(start.get());
    } catch (RuntimeException | LinkageError | ServiceConfigurationError failure) {
      if (!new FallbackPolicy(conf).isFaroSwitchedOff()) {
        throw failure;
      }
      leaveToSpark(conf);
      LOG.warn(
          "{} is false and Faro cannot start, so this application runs without it, and SET cannot switch it on: {}",
          Settings.ENABLED.key(),
          failure.toString());
      return Optional.empty();
    }
  }

  private static void leaveToSpark(SparkConf conf) {
    // With this manager, executors do not need Faro's jar.
    conf.set("spark.shuffle.manager", "sort");
    if (conf.contains(EXTENSIONS)) {
      conf.set(
          EXTENSIONS,
          Arrays.stream(conf.get(EXTENSIONS).split(","))
              .filter(name -> !name.trim().startsWith("dev.faro."))
              .collect(Collectors.joining(",")));
    }
    new FallbackPolicy(conf).removeUnsafeIoPlugin().ifPresent(LOG::warn);
  }
}
