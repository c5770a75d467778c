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
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("operator")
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

  /** Only the owner's session finds renamed columns by their ids, or may turn batches off. */
  @ParameterizedTest
  @CsvSource({"true, new", "false, old"})
  void aWideScanFollowsTheSettingsThatItsOwnSessionHasWhenItRuns(String vectorized, String names)
      throws Exception {
    try (TestSpark spark =
        TestSpark.start(
            Map.of("spark.sql.codegen.maxFields", "2", "spark.sql.adaptive.enabled", "false"))) {
      String path = spark.directory().resolve("wide").toString();
      spark
          .session()
          .createDataFrame(List.of(RowFactory.create(1L, 2L, 3L)), withIds("old"))
          .write()
          .parquet(path);
      SparkSession owner = spark.session();
      owner.read().schema(withIds(names)).parquet(path).createGlobalTempView("wide");
      Dataset<Row> query =
          spark.session().table("global_temp.wide").repartition(2, functions.col(names + 1));
      assertThat(PlanMetrics.nodes(query, FaroSelectExec.class)).hasSize(1);

      owner.conf().set("spark.sql.parquet.fieldId.read.enabled", true);
      owner.conf().set("spark.sql.parquet.enableVectorizedReader", vectorized);
      assertThat(new Query(query).rowsVia("local")).containsExactly("(1, 2, 3)");
      assertThat(PlanMetrics.sum(query, FileSourceScanExec.class, "numOutputRows")).isOne();
      assertThat(PlanMetrics.sum(query, FileSourceScanExec.class, "numFiles")).isPositive();
      assertThat(new Query(query).exchange().child().supportsColumnar())
          .isEqualTo(Boolean.parseBoolean(vectorized));
      // Whatever reads the plan's scan later still gets rows.
      FileSourceScanExec scan = PlanMetrics.nodes(query, FileSourceScanExec.class).get(0);
      assertThat(scan.executeCollect()).hasSize(1);
    }
  }

  private static StructType withIds(String prefix) {
    StructType schema = new StructType();
    for (int id = 1; id <= 3; id++) {
      schema =
          schema.add(
              prefix + id,
              DataTypes.LongType,
              true,
              new MetadataBuilder().putLong("parquet.field.id", id).build());
    }
    return schema;
  }
}
