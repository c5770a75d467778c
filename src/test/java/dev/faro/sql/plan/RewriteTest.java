package dev.faro.sql.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.Reflect;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.debug.package$;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What holds for every rewrite: one switch turns it off, and it cannot fail a query. */
@Tag("operator")
class RewriteTest extends FaultSuite {
  private static final String EVERY_REWRITE =
      """
      SELECT a.k, count(*) FROM t a JOIN (SELECT * FROM t WHERE k = 3) b ON a.id = b.id GROUP BY a.k
      UNION ALL SELECT /*+ REPARTITION(2, k) */ k, id FROM t""";

  @Override
  protected TestSpark start() {
    TestSpark started =
        TestSpark.start(
            Map.of(
                "spark.sql.autoBroadcastJoinThreshold", "-1",
                "spark.sql.files.openCostInBytes", "128m",
                "spark.faro.joinFilter.minScanSize", "0",
                "spark.faro.mergeMaps", "always"));
    started
        .session()
        .sql("CREATE TABLE t USING parquet AS SELECT id, id % 9 k FROM range(0, 99, 1, 9)");
    return started;
  }

  @Test
  void oneSwitchLeavesOnlyTheExchanges() {
    assertThat(farosNodes("true"))
        .contains(
            "FaroJoinFilter",
            "FaroCombine",
            "FaroSelect",
            "FaroSort",
            "FaroHashAggregate",
            "FaroMergeMaps");
    assertThat(farosNodes("false")).containsOnly("FaroExchange", "FaroRows");
  }

  @Test
  void aRewriteThatThrowsIsLoggedAndShownAndTheQueryRuns() {
    Dataset<Row> query = Query.shuffle(session("local"), 10, 2, 2).data();
    SparkPlan plan = query.queryExecution().executedPlan();
    try (LoggedWarnings warnings = new LoggedWarnings()) {
      SparkPlan after =
          Rewrite.SORT.apply(
              plan,
              key -> null,
              same -> {
                throw new NoSuchMethodError("staged");
              });
      assertThat(after).isSameAs(plan);
      assertThat(warnings.messages())
          .containsExactly(
              "FaroSort was abandoned because its planning failed. The query runs without it.");
    }
    assertThat(plan.toString()).contains("FaroSort abandoned because its planning failed");
    new Query(query).assertExact("local", 10);
  }

  @Test
  void aWrongSettingIsStillTheUsersToCorrect() {
    assertThatThrownBy(
            () ->
                spark
                    .session(Map.of("spark.faro.joinFilter.maxWait", "soon"))
                    .sql(EVERY_REWRITE)
                    .collect())
        .hasMessageContaining("spark.faro.joinFilter.maxWait is 'soon'");
  }

  /** Spark's {@code debug()} puts a node of its own above every other. */
  @ParameterizedTest
  @CsvSource({
    "true, 'SELECT k, count(*) FROM t GROUP BY k'",
    "false, 'SELECT k, count(*) FROM t GROUP BY k'",
    "true, 'SELECT id FROM t ORDER BY id DESC'"
  })
  void aNodeMayBePutBetweenAnOperatorAndItsExchange(String wholeStage, String sql) {
    Dataset<Row> query =
        spark
            .session(
                Map.of(
                    "spark.sql.adaptive.enabled",
                    "false",
                    "spark.sql.codegen.wholeStage",
                    wholeStage))
            .sql(sql);
    Reflect.call(Reflect.call(package$.MODULE$, "DebugQuery", query), "debug");
    assertThat(new Query(query).rowsVia("local"))
        .isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
  }

  private List<String> farosNodes(String enabled) {
    Dataset<Row> query =
        spark.session(Map.of("spark.faro.operators.enabled", enabled)).sql(EVERY_REWRITE);
    assertThat(new Query(query).rowsVia("local"))
        .isEqualTo(Rows.sorted(spark.stockSession().sql(EVERY_REWRITE)));
    return FinalPlan.nodes(query.queryExecution().executedPlan()).stream()
        .map(SparkPlan::nodeName)
        .filter(name -> name.startsWith("Faro"))
        .toList();
  }
}
