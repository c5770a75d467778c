package dev.faro.operator.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.operator.sort.GroupingSortSuite;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.faults.Query;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroSortAggregateExec;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("operator")
class SortAggregateQueryTest extends GroupingSortSuite {
  private static final String PICKS =
      """
      first(time), first(url, true), last(device), last(tags, true), min(user), max(user), min(real), max(real),
      max_by(tags, time), min_by(id, time), max_by(device, url), min_by(rare, real), count(*), count(device), sum(amount)""";

  /** Under a bypass the reducer sees single rows, and a group of {@code late} spans batches. */
  @ParameterizedTest
  @CsvSource({"user, false, 0", "'time, url', true, 0", "rare, true, 10000", "late, false, 5000"})
  void picksSparksRowOfEachGroup(String keys, boolean spill, long leastBypassed) {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT %1$s, %2$s FROM events GROUP BY %1$s".formatted(keys, PICKS),
            spill,
            Map.of(TRIAL_ROWS, "2000"));

    assertThat(PlanMetrics.nodes(query, FaroSortAggregateExec.class)).hasSize(2);
    assertThat(metric(query, "spillSize") > 0).isEqualTo(spill);
    assertThat(metric(query, "bypassedRows")).isBetween(leastBypassed, 2 * leastBypassed);
  }

  @Test
  void sumsThatRoundAreAddedInSparksOrderAndNeverBypassed() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT late, upper(min(url)), sum(real), avg(id), avg(amount) + 1, bit_xor(time) FROM events GROUP BY late",
            true,
            Map.of(TRIAL_ROWS, "1000"));

    assertThat(PlanMetrics.nodes(query, FaroSortAggregateExec.class)).hasSize(2);
    assertThat(metric(query, "bypassedRows")).isZero();
  }

  @Test
  void dropDuplicatesBuildsNoRowBeforeItsResult() {
    Dataset<Row> query = spark.session().table("events").drop("id").dropDuplicates("user");

    assertThat(Rows.inOrder(query))
        .isEqualTo(
            Rows.inOrder(spark.stockSession().table("events").drop("id").dropDuplicates("user")));
    new Query(query).assertCarriedBy("local");
    assertThat(FinalPlan.nodes(query.queryExecution().executedPlan()))
        .filteredOn(node -> node.nodeName().matches(".*Aggregate|.*Row.*|Sort|Project"))
        .extracting(SparkPlan::nodeName)
        .containsExactly("FaroSortAggregate", "FaroSortAggregate");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          max(upper(url));                           1; a function's input is computed
          max(url) FILTER (WHERE id > 9);            1; a function has a FILTER clause
          max(url), min(url), first(url);            1; more than 2 functions pick from one column
          max(device);                               0; a function compares values that are nested
          max(url), round(stddev(id));               0; a function is not first, last
          max(url), sum(cast(id AS DECIMAL(38, 0))); 0; a sum or an average could overflow
          max(url), sum(make_ym_interval(int(id)));  0; a sum or an average could overflow
          """)
  void otherAggregatesStayWithSparkAndSayWhy(String functions, int replaced, String reason) {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT user, %s FROM events GROUP BY user".formatted(functions), false, Map.of());

    assertThat(PlanMetrics.nodes(query, FaroSortAggregateExec.class)).hasSize(replaced);
    assertThat(explain(query)).contains("FaroSortAggregate because " + reason);
  }

  @Test
  void theSwitchLeavesSparksNodes() {
    Dataset<Row> query =
        assertInSparksOrder(
            "SELECT user, max(url) FROM events GROUP BY user",
            false,
            Map.of("spark.faro.columnSortAggregate.enabled", "false"));

    assertThat(PlanMetrics.nodes(query, FaroSortAggregateExec.class)).isEmpty();
  }

  private static long metric(Dataset<Row> query, String name) {
    return PlanMetrics.sum(query, FaroSortAggregateExec.class, name);
  }
}
