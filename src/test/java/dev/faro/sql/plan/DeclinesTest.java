package dev.faro.sql.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FormattedMode$;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each rewrite tells the user why it leaves a node to Spark. */
@Tag("operator")
class DeclinesTest extends FaultSuite {
  private static final String FEW = "(SELECT * FROM t WHERE k = 3)";

  @Override
  protected TestSpark start() {
    TestSpark started =
        TestSpark.start(
            Map.of(
                "spark.sql.shuffle.partitions", "2",
                "spark.sql.autoBroadcastJoinThreshold", "-1",
                "spark.sql.files.openCostInBytes", "128m",
                "spark.faro.joinFilter.minScanSize", "0",
                "spark.faro.mergeMaps", "always"));
    started
        .session()
        .sql("CREATE TABLE t USING parquet AS SELECT id, id % 9 k FROM range(0, 99, 1, 9)");
    return started;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "k, sum(double(id)) FROM t GROUP BY k | FaroCombine | a function could round",
        "k, count(*) FILTER (WHERE id > 3) FROM t GROUP BY k | FaroCombine | a function has a FILTER clause",
        "/*+ REBALANCE(k) */ * FROM t | FaroMergeMaps | a rebalance needs small map outputs",
        "/*+ REPARTITION(2, k) */ * FROM t WHERE rand(1) < 2 * k | FaroMergeMaps | the stage has a user's function or a nondeterministic",
        "/*+ REPARTITION(2, k) */ * FROM t WHERE id > 3 | FaroSelect | the filter does more than drop nulls",
        "* FROM t a JOIN (SELECT k FROM t) b ON a.id = b.k | FaroJoinFilter | the other side of the join has no selective condition",
        "* FROM t a FULL JOIN FEW b USING (id) | FaroJoinFilter | no join key leads to a scan",
        "/*+ SHUFFLE_HASH(c) */ * FROM t a JOIN FEW b USING (id) JOIN range(0, 5, 1, 2) c ON a.k = c.id | FaroJoinFilter | a shuffled hash join"
      })
  void theFormattedPlanSaysWhyANodeIsMissing(String select, String node, String reason) {
    Dataset<Row> query = run(select);

    assertThat(FinalPlan.nodes(query.queryExecution().executedPlan()))
        .extracting(SparkPlan::nodeName)
        .doesNotContain(node);
    assertThat(formattedPlan(query)).contains("\nDeclined: " + node + " because " + reason);
  }

  @Test
  void aRewriteThatAppliesIsNotDeclined() {
    Dataset<Row> query = run("k, count(*) FROM t GROUP BY k");

    assertThat(formattedPlan(query))
        .contains("FaroCombine", "FaroMergeMaps")
        .doesNotContain("Declined");
  }

  @Test
  void thePlainPlanHasNoReasons() {
    Dataset<Row> query = run("k, sum(double(id)) FROM t GROUP BY k");

    assertThat(query.queryExecution().executedPlan().toString()).doesNotContain("because");
  }

  private Dataset<Row> run(String select) {
    String sql = "SELECT " + select.replace("FEW", FEW);
    Dataset<Row> query = spark.session().sql(sql);
    assertThat(new Query(query).rowsVia("local"))
        .isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
    return query;
  }

  private static String formattedPlan(Dataset<Row> query) {
    return query.queryExecution().explainString(FormattedMode$.MODULE$);
  }
}
