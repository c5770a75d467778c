package dev.faro.operator.topk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.operator.sort.GroupingSortSuite;
import dev.faro.testing.PlanMetrics;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.faro.FaroTopKExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("operator")
class TopKQueryTest extends GroupingSortSuite {
  @ParameterizedTest
  @CsvSource({
    "row_number, 1, false",
    "row_number, 3, true",
    "rank, 1, true",
    "rank, 30, false",
    "dense_rank, 2, true"
  })
  void keepsSparksRowsOfEachGroup(String function, int limit, boolean spill) {
    Dataset<Row> query =
        assertInSparksOrder(
            best(function, "PARTITION BY user ORDER BY time DESC, real", limit), spill, Map.of());

    List<FaroTopKExec> nodes = PlanMetrics.nodes(query, FaroTopKExec.class);
    assertThat(nodes).hasSize(2);
    assertThat(nodes.get(1).longMetric("reducedRows").value()).isEqualTo(EVENTS);
    assertThat(nodes.get(1).longMetric("numOutputRows").value())
        .isEqualTo(nodes.get(0).longMetric("numOutputRows").value());
    assertThat(nodes.get(1).longMetric("spillSize").value() > 0).isEqualTo(spill);
    assertThat(nodes.get(1).child()).isInstanceOf(FileSourceScanExec.class);
  }

  @ParameterizedTest
  @CsvSource({
    "row_number() OVER w, rank() OVER w, 1, 0",
    "rank() OVER w, dense_rank() OVER w, 1, 0",
    "rank() OVER w, row_number() OVER w, 1, 1",
    "row_number() OVER w, rank() OVER w, 2, 1"
  })
  void aRankThatCanOnlyBeOneNeedsNoWindow(String bounded, String other, int limit, int windows) {
    String sql =
        """
        SELECT * FROM (SELECT *, %s AS place, %s FROM events WINDOW w AS (PARTITION BY user ORDER BY time))
        WHERE place <= %d"""
            .formatted(bounded, other, limit);
    Dataset<Row> query = assertInSparksOrder(sql, false, Map.of());

    assertThat(PlanMetrics.nodes(query, WindowExec.class)).hasSize(windows);
    assertThat(PlanMetrics.nodes(query, FilterExec.class)).hasSize(windows);
  }

  @Test
  void aWindowWithNoPartitionIsOneGroup() {
    Dataset<Row> query =
        assertInSparksOrder(best("dense_rank", "ORDER BY url NULLS LAST", 2), true, Map.of());

    assertThat(PlanMetrics.nodes(query, FaroTopKExec.class)).hasSize(2);
  }

  /** The keys of {@code late} start to repeat after a third of the rows. */
  @ParameterizedTest
  @CsvSource({"user, 0, 0", "rare, 11000, 11000", "late, 6000, 9000"})
  void rowsBypassTheSortWhileItWouldKeepThem(String key, long least, long most) {
    Dataset<Row> query =
        assertInSparksOrder(
            best("row_number", "PARTITION BY " + key + " ORDER BY time", 1),
            false,
            Map.of(TRIAL_ROWS, "1000"));

    assertThat(PlanMetrics.sum(query, FaroTopKExec.class, "bypassedRows")).isBetween(least, most);
  }

  @Test
  void noRowsBypassBelowAJoinThatCannotSpill() {
    String sql =
        "SELECT /*+ SHUFFLE_HASH(b) */ count(*) FROM events a JOIN (%s) b USING (rare)"
            .formatted(best("row_number", "PARTITION BY rare ORDER BY time", 1));
    Dataset<Row> query = assertInSparksOrder(sql, false, Map.of(TRIAL_ROWS, "1000"));

    assertThat(PlanMetrics.sum(query, FaroTopKExec.class, "reducedRows")).isGreaterThan(EVENTS);
    assertThat(PlanMetrics.sum(query, FaroTopKExec.class, "bypassedRows")).isZero();
  }

  @ParameterizedTest
  @CsvSource({
    "PARTITION BY real ORDER BY id, a key of its groups is a floating-point number",
    "PARTITION BY user ORDER BY device, a sort key is nested"
  })
  void otherWindowsStayWithSparkAndSayWhy(String window, String reason) {
    Dataset<Row> query = assertInSparksOrder(best("rank", window, 1), false, Map.of());

    assertThat(PlanMetrics.nodes(query, FaroTopKExec.class)).isEmpty();
    assertThat(explain(query)).contains("FaroTopK because " + reason);
  }

  @Test
  void theSwitchLeavesSparksNodes() {
    Dataset<Row> query =
        assertInSparksOrder(
            best("rank", "PARTITION BY user ORDER BY id", 1),
            false,
            Map.of("spark.faro.topK.enabled", "false"));

    assertThat(PlanMetrics.nodes(query, FaroTopKExec.class)).isEmpty();
  }

  private static String best(String function, String window, int limit) {
    return "SELECT * FROM (SELECT *, %s() OVER (%s) AS place FROM events) WHERE place <= %d"
        .formatted(function, window, limit);
  }
}
