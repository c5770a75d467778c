package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.RealCluster;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What only Celeborn's own servers do. */
@RealCluster.Needed
@Timeout(300)
class DeployedClusterTest {
  private static final int ROWS = 50_000;
  private static final String INTERRUPT = "celeborn.quota.interruptShuffle.enabled";

  @Test
  void withAuthenticationOnBothSides() {
    try (RealCluster cluster =
        RealCluster.start(
            1, List.of(), "celeborn.auth.enabled=true", "celeborn.internal.port.enabled=true")) {
      Map<String, String> secured =
          Map.of(
              "spark.authenticate", "true",
              "spark.celeborn.auth.enabled", "true",
              "spark.faro.backend.probeTimeout", "60s");
      try (TestSpark spark = TestSpark.start(cluster.sparkSettings(), secured)) {
        Query.shuffle(spark.session(), ROWS, 2, 3).assertExact("celeborn", ROWS);
        assertThat(cluster.storedBytes(spark.serviceAppPrefix())).isPositive();
      }
      try (TestSpark stranger = TestSpark.start(cluster.sparkSettings())) {
        assertThatThrownBy(Query.shuffle(stranger.session(), ROWS, 2, 3).data()::collect)
            .hasStackTraceContaining("The celeborn backend is unavailable");
      }
    }
  }

  @Test
  void aQuotaInterruptCancelsTheStageThatIsWriting(@TempDir Path directory) throws IOException {
    String[] settings =
        Stream.concat(RealCluster.userQuota("1m", directory), Stream.of(INTERRUPT + "=true"))
            .toArray(String[]::new);
    try (RealCluster cluster = RealCluster.start(1, List.of(), settings)) {
      SparkConf conf = new SparkConf(false);
      cluster.sparkSettings().forEach(conf::set);
      assumeFalse(
          ClientLibrary.build(conf).version().orElse("").startsWith("0.5"), "0.5 has no interrupt");
      try (TestSpark spark =
          TestSpark.start(
              cluster.sparkSettings(),
              Map.of("spark." + INTERRUPT, "true", "spark.faro.backend.probeTimeout", "60s"))) {
        // So that the stage in question is not the first generation's.
        Query.shuffle(spark.session(), 10, 1, 2).assertExact("celeborn", 10);

        assertThatThrownBy(
                spark
                        .session()
                        .range(0, 2 * ROWS, 1, 2)
                        .filter((FilterFunction<Long>) DeployedClusterTest::lastRowWaitsForItsKill)
                        .selectExpr("id", Query.TEXT)
                        .repartition(2, functions.col("id"))
                    ::collect)
            .hasMessageContaining("storage quota exceeded");
      }
    }
  }

  private static boolean lastRowWaitsForItsKill(Long id) {
    if (id == 2 * ROWS - 1) {
      Wait.until("the kill", TaskContext.get()::isInterrupted);
    }
    return true;
  }
}
