package dev.faro.comet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("comet")
class CometSetUpTest {
  private static final Map<String, String> ASKS_FOR_ITS_SHUFFLE = Map.of(Comet.OWN_SHUFFLE, "true");

  @Test
  void startUpSaysWhatItOverrides() {
    try (LoggedWarnings warnings = new LoggedWarnings();
        TestSpark spark = TestSpark.start(WithComet.SETTINGS, ASKS_FOR_ITS_SHUFFLE)) {
      assertThat(warnings.messages())
          .containsExactly(
              "Faro sets spark.comet.shuffle.enabled=false, or Comet would turn itself off. Comet 1.2.0 runs natively on both sides of Faro's exchanges.");
      assertThat(planOfAnAggregate(spark)).contains("FaroToComet");
    }
  }

  @Test
  void anotherVersionIsNamedAndGetsRows(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve("comet-git-info.properties"), "git.build.version=9.9.9");
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader later =
            new URLClassLoader(new URL[] {folder.toUri().toURL()}, before) {
              @Override
              public URL getResource(String name) {
                return findResource(name) == null ? super.getResource(name) : findResource(name);
              }
            };
        LoggedWarnings warnings = new LoggedWarnings()) {
      Thread.currentThread().setContextClassLoader(later);
      try (TestSpark spark = TestSpark.start(WithComet.SETTINGS)) {
        assertThat(warnings.messages())
            .singleElement()
            .asString()
            .contains(
                "Comet 9.9.9 runs natively only up to the first exchange",
                "knows only Comet 1.2.0");
        assertThat(planOfAnAggregate(spark))
            .contains("CometNativeScan", "FaroRows")
            .doesNotContain("FaroToComet", "FaroFromComet");
      }
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }

  private static String planOfAnAggregate(TestSpark spark) {
    SparkSession session = spark.session();
    session.sql(
        "CREATE TABLE t USING parquet AS SELECT id % 2 AS key, decimal(id) AS value FROM range(4)");
    Query query = new Query(session.sql("SELECT key, avg(value) FROM t GROUP BY key"));
    assertThat(query.rowsVia("local")).containsExactly("(0, 1.0000)", "(1, 2.0000)");
    return query.plan().text();
  }
}
