package dev.faro.sql.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.operator.sort.GroupingSortSuite;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitioningShortcutsTest extends GroupingSortSuite {
  private static final Map<String, String> PARTITIONS =
      Map.of(
          "spark.sql.shuffle.partitions",
          "40",
          "spark.sql.adaptive.coalescePartitions.enabled",
          "false");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT * FROM events ORDER BY url DESC, id | 8",
        "SELECT * FROM events ORDER BY real NULLS LAST, amount DESC | 8",
        "SELECT id, tags, upper(url) AS page FROM events WHERE time > 3 ORDER BY page, id | 1",
        "SELECT id, device FROM events WHERE url IS NOT NULL ORDER BY id DESC | 1"
      })
  void theSampleReadsOnlyTheKeysAndTheRangesAreEven(String sql, int skipped) {
    Dataset<Row> query = assertInSparksOrder(sql, false, PARTITIONS);

    assertThat(PlanMetrics.sum(query, FaroExchangeExec.class, "unsampledColumns"))
        .isEqualTo(skipped);
    assertThat(partitionSizes(query)).hasSize(40).allMatch(rows -> rows < EVENTS / 20);
  }

  @Test
  void aRandomKeyIsSampledAsSparkSamplesIt() {
    Dataset<Row> query =
        assertInSparksOrder("SELECT * FROM events ORDER BY rand(1)", false, PARTITIONS);

    assertThat(PlanMetrics.sum(query, FaroExchangeExec.class, "unsampledColumns")).isZero();
    assertThat(explain(query)).contains("Sampling the keys alone because a key or a filter has");
  }

  @ParameterizedTest
  @CsvSource({"spark.sql.codegen.maxFields, 5", "spark.sql.codegen.hugeMethodLimit, 500"})
  void theSampleRaisesNoErrorThatTheFilterOfItsStageSkips(String limit, String value) {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT * FROM events WHERE time IS NOT NULL AND 99 / (id % 3) > id ORDER BY id",
            false,
            Map.of(
                "spark.sql.shuffle.partitions",
                "2",
                "spark.sql.ansi.enabled",
                "true",
                limit,
                value));

    assertThat(explain(query))
        .contains("Sampling the keys alone because a filter or a key's column could fail");
  }

  @Test
  void theSampleKeepsTheReaderOfItsStage() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT * FROM events ORDER BY id",
            false,
            Map.of(
                "spark.sql.shuffle.partitions", "2",
                "spark.sql.parquet.enableNestedColumnVectorizedReader", "false"));

    assertThat(explain(query)).contains("Sampling the keys alone because Spark would read");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aScanIsDealtOutAsSparkDoesWithoutItsSort(String adaptive) {
    String sql = "SELECT *, id + 1 FROM (SELECT /*+ REPARTITION(7) */ * FROM events)";
    SparkSession stock = spark.stockSession();
    stock.conf().set("spark.sql.execution.sortBeforeRepartition", "false");
    Dataset<Row> query = spark.session(Map.of("spark.sql.adaptive.enabled", adaptive)).sql(sql);

    assertThat(Rows.inOrder(query)).isEqualTo(Rows.inOrder(stock.sql(sql)));
    assertThat(PlanMetrics.sum(query, FaroExchangeExec.class, "unsortedMaps")).isOne();
    assertThat(query.queryExecution().toRdd().outputDeterministicLevel())
        .isNotEqualTo(DeterministicLevel.INDETERMINATE());
  }

  @ParameterizedTest
  @CsvSource({"(SELECT * FROM events DISTRIBUTE BY user), true", "events, false"})
  void theSortStaysAboveAShuffleOrIfItsRemovalIsTurnedOff(String input, String enabled) {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT /*+ REPARTITION(7) */ * FROM (SELECT id + 1, url FROM %s)".formatted(input),
            false,
            Map.of("spark.faro.unsortedRoundRobin.enabled", enabled));

    assertThat(
            PlanMetrics.nodes(query, FaroExchangeExec.class).get(0).decision().sortsBeforeRouting())
        .isTrue();
  }

  private static List<Integer> partitionSizes(Dataset<Row> query) {
    return query.queryExecution().toRdd().toJavaRDD().glom().map(List::size).collect();
  }
}
