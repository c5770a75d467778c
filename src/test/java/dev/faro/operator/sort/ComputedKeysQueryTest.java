package dev.faro.operator.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.PlanMetrics;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.faro.FaroSortExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("operator")
class ComputedKeysQueryTest extends GroupingSortSuite {
  private static final String SORTED = "SELECT * FROM events DISTRIBUTE BY user SORT BY ";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "reverse(url) DESC, id | false",
        "repeat(rare, 300), device.os, id | true",
        "user, coalesce(time, late) DESC, -0D = real, id | false"
      })
  void sortsByComputedKeys(String keys, boolean spill) {
    Dataset<Row> query = assertInSparksOrder(SORTED + keys, spill, Map.of());

    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "sortedRows")).isEqualTo(EVENTS);
  }

  @Test
  void aKeyThatSparkComputesOnlyForTiesRaisesNoError() {
    Dataset<Row> query =
        assertInSparksOrder(
            SORTED + "string(id), 1 / (id - 5)", false, Map.of("spark.sql.ansi.enabled", "true"));

    assertThat(explain(query)).contains("FaroSort because a sort key after the first could fail");
  }

  @Test
  void keysThatDifferOnlyInTheirRoundingStayApart() {
    Dataset<Row> query =
        assertInSparksOrder(
            SORTED + "real + 0.1D + late > 0, late + real + 0.1D = late + (real + 0.1D), id",
            false,
            Map.of());

    assertThat(explain(query)).contains("FaroSort because the sort keys have a part in common");
  }

  @Test
  void aProjectionBelowTheSortStaysInColumns() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT *, upper(url) AS page FROM (SELECT * FROM events DISTRIBUTE BY user) SORT BY page, id",
            false,
            Map.of());

    assertThat(PlanMetrics.sum(query, FaroProjectExec.class, "numOutputRows")).isEqualTo(EVENTS);
    assertThat(PlanMetrics.sum(query, FaroSortExec.class, "sortedRows")).isEqualTo(EVENTS);
  }

  @Test
  void aRepeatedColumnRoundsASimilarOneAsInSpark() {
    Dataset<Row> query =
        assertInSparksOrder(
            """
            SELECT *, real + late + time AS a, real + late + time AS b, if(id >= 0, late + time + real, 0) AS c
            FROM (SELECT /*+ REPARTITION(1, user) */ id, user, url, rare, device, tags, real,
              id * 1e16D AS late, id * -1e16D AS time FROM events)
            SORT BY rare, id""",
            false,
            Map.of());

    assertThat(PlanMetrics.sum(query, FaroProjectExec.class, "numOutputRows")).isEqualTo(EVENTS);
  }

  @Test
  void aProjectionAboveTheSortFailsOnNoRowThatSparkSkips() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT *, 1 / (id - 500) FROM (%s id, rare) LIMIT 10".formatted(SORTED),
            false,
            Map.of("spark.sql.ansi.enabled", "true"));

    assertThat(explain(query)).contains("FaroProject because a computed column could fail");
  }
}
