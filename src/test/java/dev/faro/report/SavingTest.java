package dev.faro.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.TestSpark;
import dev.faro.testing.ui.Showcase;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Compares the saving that the UI tab estimates with the bytes of the same job under Spark's sort
 * shuffle.
 */
@Tag("slow")
class SavingTest {
  private static final String FACTS =
      "SELECT id, pmod(hash(id), 50000) AS key, 'kind ' || id % 7 AS kind, pmod(hash(id, 1), 99999) / 100 AS price, string(hash(id, 2)) AS code FROM range(0, 300000, 1, 2)";
  private static final String JOIN =
      "SELECT * FROM facts JOIN (SELECT id AS key FROM facts WHERE id < 50000 AND id % 20 = 0) USING (key)";

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "zstd"})
  void theEstimateIsWithinAFifth(String codec) {
    Map<String, String> settings =
        Map.of(
            "spark.io.compression.codec",
            codec,
            "spark.faro.fallback",
            "backend",
            "spark.sql.autoBroadcastJoinThreshold",
            "-1",
            "spark.faro.joinFilter.minScanSize",
            "0");
    List<Report.Totals> sparks = run(settings, "sort");
    List<Report.Totals> faros = run(settings, FaroShuffleManager.class.getName());

    for (int job = 0; job < faros.size(); job++) {
      assertThat(faros.get(job).shuffleBytesWithoutFaro())
          .as("job %d", job)
          .isCloseTo(sparks.get(job).shuffleBytes(), withinPercentage(20));
      assertThat(faros.get(job).sparkExchangeBytes()).isZero();
    }
    assertThat(faros.get(1).traffic().rows()).as("after the join filter").isLessThan(30_000);
    assertThat(faros.get(2).opaque().shuffles()).isOne();
    assertThat(sparks.get(0).sparkExchangeBytes()).isEqualTo(sparks.get(0).shuffleBytes());
    assertThat(sparks.get(2).sparkExchangeBytes()).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFallbackCountsEachTimeThatItRuns(boolean adaptive) {
    try (TestSpark spark = TestSpark.start(Map.of("spark.sql.adaptive.enabled", "" + adaptive))) {
      SparkSession off = spark.stockSession();
      Dataset<Row> query = off.sql("SELECT DISTINCT id % 3 FROM range(9)");
      Report report =
          reportOf(
              spark,
              () -> {
                query.queryExecution().executedPlan();
                off.sql("EXPLAIN SELECT DISTINCT id % 4 FROM range(9)").collectAsList();
                query.collectAsList();
                off.sql("SELECT DISTINCT id % 5 FROM range(9)").queryExecution().toRdd().count();
              });

      assertThat(report.totals().leftToSpark()).isEqualTo(2);
      assertThat(report.fallbacks().get(0).bytes())
          .isPositive()
          .isEqualTo(report.totals().shuffleBytes());
    }
  }

  private static List<Report.Totals> run(Map<String, String> settings, String manager) {
    try (TestSpark spark = TestSpark.start(settings, Map.of("spark.shuffle.manager", manager))) {
      SparkSession session = spark.session();
      session.sql("CREATE TABLE facts USING parquet AS " + FACTS);
      return Stream.<Runnable>of(
              () ->
                  session
                      .sql("SELECT * FROM facts DISTRIBUTE BY key")
                      .queryExecution()
                      .toRdd()
                      .count(),
              () -> session.sql(JOIN).queryExecution().toRdd().count(),
              () -> session.table("facts").javaRDD().map(Row::mkString).repartition(5).count())
          .map(job -> reportOf(spark, job).totals())
          .toList();
    }
  }

  private static Report reportOf(TestSpark spark, Runnable job) {
    ReportListener listener = new ReportListener(spark.context().conf());
    spark.context().addSparkListener(listener);
    job.run();
    assertDoesNotThrow(() -> Showcase.settle(spark));
    return listener.report();
  }
}
