package dev.faro.cli;

import java.util.List;
import java.util.stream.Collectors;

/** Checks that the current JVM was started with the {@code --add-opens} flags that Faro needs. */
final class JvmChecks {
  /** Arrow needs access to the first package, and Spark's own memory code to the second. */
  private static final List<String> OPENED_PACKAGES = List.of("java.nio", "sun.nio.ch");

  private JvmChecks() {}

  static String flags() {
    Module base = Object.class.getModule();
    String missing =
        OPENED_PACKAGES.stream()
            .filter(name -> !base.isOpen(name, JvmChecks.class.getModule()))
            .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
            .collect(Collectors.joining(" "));
    if (!missing.isEmpty()) {
      throw new IllegalStateException(
          "The JVM lacks flags that Spark's launcher normally adds. Put %s in spark.driver.extraJavaOptions and spark.executor.extraJavaOptions."
              .formatted(missing));
    }
    return "Has the flags that Faro needs";
  }
}
