package dev.faro.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.faro.testing.Lines;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.cluster.Jars;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExecutorClassPathTest {
  private static final String KEY = "spark.executor.extraClassPath";

  private final SparkConf conf = new SparkConf(false).setMaster("yarn");

  @ParameterizedTest
  @CsvSource({"'', false", "/opt/jdbc.jar, false", "/jars/*, true", "/opt/jdbc.jar:faro.jar, true"})
  void aJarThatOnlyTheDriverHasIsRefusedOnSpark3(String classPath, boolean mayHoldIt)
      throws Exception {
    conf.set(KEY, classPath);
    URL[] faro = {Jars.holding(Fallback.class).toUri().toURL()};
    try (URLClassLoader addedLater = new URLClassLoader(faro, null);
        LoggedWarnings warnings = new LoggedWarnings()) {
      List<Class<?>> needed = List.of(addedLater.loadClass(Fallback.class.getName()));

      Throwable refusal =
          catchThrowable(
              () -> ExecutorClassPath.require(conf, Fallback.BACKEND, "Faro's jar", needed));

      if (Lines.atLeast("4.0") || mayHoldIt) {
        assertThat(refusal).isNull();
        assertThat(warnings.messages()).hasSize(Lines.atLeast("4.0") ? 0 : 1);
      } else {
        assertThat(refusal)
            .hasMessageContainingAll("Faro's jar", "--jars", KEY, "spark.faro.fallback=sort");
      }
    }
  }
}
