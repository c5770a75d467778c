package dev.faro.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Lines;
import dev.faro.testing.Polling;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Every shuffle in a service, sealed with the key that the driver makes for an encrypted network,
 * on executors that dynamic allocation releases without tracking.
 */
@Tag("slow")
class RemoteOnlyIT {
  private static final String OPAQUE = "opaque";

  @Test
  void shufflesOfEveryKindOutliveAllExecutors() throws Exception {
    Map<String, String> settings =
        Map.of(
            "spark.faro.fallback",
            "backend",
            "spark.executor.extraClassPath",
            Lines.atLeast("4.0") ? "" : Artifacts.faroJar().toString(),
            "spark.authenticate",
            "true",
            "spark.authenticate.secret",
            "a test's",
            "spark.network.crypto.enabled",
            "true",
            "spark.faro.backend.allowUnauthenticated",
            "true",
            "spark.dynamicAllocation.enabled",
            "true",
            "spark.dynamicAllocation.shuffleTracking.enabled",
            "false",
            "spark.dynamicAllocation.executorIdleTimeout",
            "2s");
    try (SubmittedApplication application = new SubmittedApplication(1, 2, settings)) {
      List<Reading> first =
          application.call(
              driver ->
                  List.of(
                      driver.run(
                          "unshuffled",
                          driver
                              .session("celeborn")
                              .sql(Queries.select("COALESCE(2)", Queries.FLAT))),
                      driver.run("celeborn", Queries.HASHED),
                      driver.run(OPAQUE, throughRddAndLimit(driver))));
      assertThat(first).map(Reading::answer).containsOnly(first.get(0).answer());
      assertThat(first.get(1).backends()).containsExactly("celeborn");
      assertThat(application.shuffleFiles()).isEmpty();

      Polling.await(
          "every executor to go",
          Driver.PATIENCE,
          () -> application.call(Driver::executorIds).isEmpty());

      for (Reading again :
          application.call(
              driver -> List.of(driver.readAgain("celeborn"), driver.readAgain(OPAQUE)))) {
        assertThat(again.answer()).isEqualTo(first.get(0).answer());
        assertThat(again.mapExecutors()).isEmpty();
        assertThat(again.failedTasks()).isZero();
        assertThat(again.remoteBlocks()).isPositive();
      }
    }
  }

  private static Dataset<Row> throughRddAndLimit(Driver driver) {
    SparkSession session = driver.session("celeborn");
    Dataset<Row> rows = session.sql(Queries.select("COALESCE(2)", Queries.FLAT));
    return session.createDataFrame(rows.javaRDD().distinct(3), rows.schema()).limit(Queries.ROWS);
  }
}
