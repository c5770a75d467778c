package dev.faro.column;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.Query;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.junit.jupiter.api.Test;

class BatchSelectionTest {
  @Test
  void aJoinOfPlainScansMakesNoRowsBeforeItsExchanges() {
    try (TestSpark spark =
        TestSpark.start(
            Map.of(
                "spark.sql.autoBroadcastJoinThreshold",
                "-1",
                "spark.sql.parquet.columnarReaderBatchSize",
                "100"))) {
      // The first batches have no null key, the middle ones some, and the last ones no other.
      spark
          .session()
          .sql(
              """
        CREATE TABLE t USING parquet AS
        SELECT if(id < 300 OR (id < 700 AND id % 3 = 0), id, null) a, nullif(id % 7, if(id < 200, -1, 2)) b, string(id % 5) c, id * 0.5 d, id / 3 e
        FROM range(0, 1000, 1, 1)""");
      String sql =
          "SELECT l.e, l.c, r.d FROM t l JOIN (SELECT b, a, d FROM t) r ON l.a = r.a AND l.b = r.b";
      Dataset<Row> query = spark.session().sql(sql);

      List<String> rows = new Query(query).rowsVia("local");

      assertThat(rows).isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
      assertThat(PlanMetrics.sum(query, FaroSelectExec.class, "numOutputRows"))
          .isEqualTo(2L * rows.size());
      assertThat(PlanMetrics.nodes(query, ColumnarToRowExec.class)).isEmpty();
      Dataset<Row> off = spark.session(Map.of("spark.faro.batchSelect.enabled", "false")).sql(sql);
      assertThat(new Query(off).rowsVia("local")).isEqualTo(rows);
      assertThat(PlanMetrics.nodes(off, FaroSelectExec.class)).isEmpty();
    }
  }

  @Test
  void aScanOfTooManyColumnsForGeneratedCodeStillGivesBatches() {
    try (TestSpark spark = TestSpark.start(Map.of("spark.sql.codegen.maxFields", "2"))) {
      spark
          .session()
          .sql(
              "CREATE TABLE t USING parquet AS SELECT id, nullif(id % 3, 1) a, string(id) b FROM range(99)");
      String sql = "SELECT /*+ REPARTITION(3, id) */ * FROM t";
      Dataset<Row> query = spark.session().sql(sql);

      assertThat(new Query(query).rowsVia("local"))
          .isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
      assertThat(new Query(query).exchange().child().supportsColumnar()).isTrue();
      assertThat(query.sparkSession().conf().get("spark.sql.codegen.maxFields")).isEqualTo("2");
    }
  }
}
