package dev.faro.operator.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ExplainMode;
import org.junit.jupiter.api.AfterEach;

/** The base of tests of a sort that reduces groups, on one Parquet file of nested events. */
public abstract class GroupingSortSuite extends FaultSuite {
  protected static final int EVENTS = 12_000;
  protected static final String TRIAL_ROWS = "spark.faro.adaptiveCombine.trialRows";

  private static final String FORCE_SPILL = "spark.shuffle.spill.numElementsForceSpillThreshold";

  /** One map and one reducer see the rows in one order, so even ties have one right answer. */
  @Override
  protected final TestSpark start() {
    TestSpark started =
        TestSpark.start(
            Map.of(
                "spark.master", "local[1]",
                "spark.io.encryption.enabled", "true",
                "spark.sql.artifact.isolation.enabled", "false",
                "spark.sql.parquet.columnarReaderBatchSize", "1000",
                "spark.sql.shuffle.partitions", "1"));
    started
        .session()
        .sql(
            """
            CREATE TABLE events USING parquet AS
            SELECT id, string(id * 7919 %% 11987) AS rare, if(id %% 97 = 0, null, 'user-' || id * id %% 211) AS user,
              if(id < 4000, id, id %% 5) AS late, if(id %% 3 = 0, null, id * 31 %% 17) AS time,
              if(id %% 211 < 9 OR id %% 4 = 0, null, repeat('/p', int(id %% 3)) || id %% 50) AS url,
              array(0D, -0D, double('NaN'), null, id / 7)[int(id %% 5)] AS real,
              cast(id / 3 AS DECIMAL(20, 2)) AS amount,
              if(id %% 5 = 0, null, named_struct('os', string(id %% 4), 'sizes', array(id, null))) AS device,
              if(id %% 7 = 0, null, map(string(id %% 3), array_repeat(string(id), int(id %% 3)))) AS tags
            FROM range(0, %d, 1, 1)"""
                .formatted(EVENTS));
    return started;
  }

  @AfterEach
  final void stopSpilling() {
    SparkEnv.get().conf().remove(FORCE_SPILL);
  }

  /** Spark's plan never spills, and so keeps ties in their order. */
  protected final Dataset<Row> assertInSparksOrder(
      String sql, boolean spill, Map<String, String> settings) {
    SparkSession stock = spark.stockSession();
    settings.forEach(stock.conf()::set);
    stopSpilling();
    List<String> expected = Rows.inOrder(stock.sql(sql));
    if (spill) {
      SparkEnv.get().conf().set(FORCE_SPILL, "500");
    }
    Dataset<Row> query = spark.session(settings).sql(sql);
    assertThat(Rows.inOrder(query)).as(sql).isEqualTo(expected);
    new Query(query).assertCarriedBy("local");
    return query;
  }

  protected static String explain(Dataset<Row> query) {
    return query.queryExecution().explainString(ExplainMode.fromString("formatted"));
  }
}
