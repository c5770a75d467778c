package dev.faro.sql.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.operator.sort.GroupingSortSuite;
import dev.faro.testing.PlanMetrics;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CollectedValuesTest extends GroupingSortSuite {
  private static final String WRITTEN = "shuffleRecordsWritten";

  /** The test's one map task gives its rows in order, so each list has one right order. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "time | collect_list(url), first(url), last(id), count(url), sum(int(id)) | false",
        "user, time | sort_array(collect_list(struct(id, device))), sort_array(collect_set(url)) | true",
        "time | collect_list(struct(id, url)), first(id), last(id) | true",
        "time | collect_list(coalesce(real, 0.0D)), collect_list(coalesce(real, -0.0D)) | false",
        "real | sort_array(collect_list(amount)), size(collect_list(tags)), max(late) | false"
      })
  void listsAreGroupedOnce(String keys, String functions, boolean spill) {
    Dataset<Row> query = assertGrouped(keys, functions, spill, Map.of());

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).isEmpty();
    assertThat(PlanMetrics.sum(query, FaroExchangeExec.class, WRITTEN))
        .isGreaterThanOrEqualTo(EVENTS);
  }

  @Test
  void aKeyThatIsAlsoCollectedKeepsItsNegativeZeros() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT real, collect_list(real), last(real) FROM events WHERE id < 97 GROUP BY real ORDER BY real",
            false,
            Map.of());

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, true", "3, false"})
  void theSortSpillsBeforeALargeGroupIsHeldTwice(int digits, boolean spills) {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT key, size(collect_list(text)) FROM (
              SELECT left(string(id), %d) AS key, repeat(md5(string(id)), 100) AS text FROM events)
            GROUP BY key ORDER BY key"""
                .formatted(digits),
            false,
            Map.of());

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).isEmpty();
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "spillSize") > 0).isEqualTo(spills);
  }

  @Test
  void aSetAloneShufflesEachDistinctValueOnce() {
    Dataset<Row> query =
        assertGrouped("time", "sort_array(collect_set(device.os))", false, Map.of());

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).isEmpty();
    assertThat(PlanMetrics.sum(query, FaroExchangeExec.class, WRITTEN)).isLessThan(200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "collect_list(if(id < 9, id, null)) | Spark's partial aggregate may drop most",
        "collect_list(id), sum(real) | another function could round",
        "collect_list(id), max(url) | another function could round",
        "size(collect_list(id)), size(collect_set(real)) | a set has floating-point numbers",
        "collect_list(id > 0 AND 9 / id > 1), collect_list(id > 0 AND 9 / id < 5) | computing a value could fail",
        "collect_list(array_repeat(9 DIV id, int(nullif(id, 0) % 2))) | computing a value could fail",
        "collect_list(struct(real + 0.1D + late, late + real + 0.1D)) | its values have a part in common",
        "collect_list(struct(if(id > 9, array(0D, 0D), null), if(id > 9, array(-0D, -0D), null))) | its values have a part in common",
        "collect_list(id) FILTER (WHERE id < 9) | a function has a FILTER clause"
      })
  void otherAggregatesStayWithSparkAndSayWhy(String functions, String reason) {
    Dataset<Row> query =
        assertGrouped("time", functions, false, Map.of("spark.sql.ansi.enabled", "true"));

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).hasSize(2);
    assertThat(explain(query)).contains("Shuffling the values to collect because " + reason);
  }

  @Test
  void aLongValueStaysOutOfItsStagesCode() {
    String branches =
        IntStream.range(0, 100)
            .mapToObj(id -> "WHEN %d THEN 'v%<d'".formatted(id))
            .collect(Collectors.joining(" "));
    Dataset<Row> query =
        assertGrouped(
            "time",
            "size(collect_set(CASE id %s ELSE url END))".formatted(branches),
            false,
            Map.of());

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).hasSize(2);
    assertThat(explain(query)).contains("because its values have over 64 operands");
  }

  @Test
  void aqeSeesThatTheAggregateIsEmpty() {
    Dataset<Row> query =
        spark
            .session(Map.of("spark.sql.autoBroadcastJoinThreshold", "-1"))
            .sql(
                """
                SELECT * FROM (SELECT time, collect_list(id) FROM events WHERE length(rare) > 9 GROUP BY time)
                LEFT JOIN events USING (time)""");

    assertThat(query.collectAsList()).isEmpty();
    assertThat(PlanMetrics.nodes(query, SortAggregateExec.class)).isEmpty();
    assertThat(explain(query)).contains("collect_list").doesNotContain("partial_collect_list");
  }

  @Test
  void theSwitchLeavesSparksNodes() {
    Dataset<Row> query =
        assertGrouped(
            "time",
            "collect_list(id)",
            false,
            Map.of("spark.faro.shuffleCollectedValues.enabled", "false"));

    assertThat(PlanMetrics.nodes(query, ObjectHashAggregateExec.class)).hasSize(2);
  }

  private Dataset<Row> assertGrouped(
      String keys, String functions, boolean spill, Map<String, String> settings) {
    return assertInSparksOrder(
        "SELECT %1$s, %2$s FROM events GROUP BY %1$s ORDER BY %1$s".formatted(keys, functions),
        spill,
        settings);
  }
}
