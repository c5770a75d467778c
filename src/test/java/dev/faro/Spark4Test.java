package dev.faro;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.FinalPlan;
import dev.faro.testing.KeyedSource;
import dev.faro.testing.Lines;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The types and partitionings of Spark 4 that the acceptance cases do not reach. */
@Tag("every-line")
class Spark4Test {
  private static TestSpark spark;

  private interface Query {
    Dataset<Row> in(SparkSession session) throws ReflectiveOperationException;
  }

  @BeforeAll
  static void start() {
    Lines.assumeAtLeast("4.0");
    spark =
        TestSpark.start(
            Map.of(
                "spark.sql.autoBroadcastJoinThreshold", "-1",
                "spark.sql.adaptive.coalescePartitions.enabled", "false",
                "spark.sql.timestampNanosTypes.enabled", "true",
                "spark.sql.shuffle.spreadNullJoinKeys.enabled", "true",
                "spark.sql.sources.v2.bucketing.enabled", "true",
                "spark.sql.sources.v2.bucketing.shuffle.enabled", "true"));
  }

  @AfterAll
  static void stop() {
    if (spark != null) {
      spark.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"packed", "arrow"})
  void nanosecondTimestampsKeepEveryDigit(String encoding) throws ReflectiveOperationException {
    Lines.assumeAtLeast("4.3");
    String sql =
        """
        SELECT id, string(ntz), string(ltz), string(a), string(s), spark_partition_id() FROM (
          SELECT /*+ REPARTITION(5, ntz) */ *, array(ntz, NULL) AS a, named_struct('t', ltz) AS s
          FROM (SELECT id, CAST(t AS TIMESTAMP_NTZ(9)) AS ntz, CAST(t AS TIMESTAMP_LTZ(9)) AS ltz
            FROM (SELECT id, array('0001-01-01 00:00:00.000000001', '1969-12-31 23:59:59.999999999',
              '9999-12-31 00:00:00.123456' || lpad(id, 3, '0'), NULL)[int(id % 4)] AS t
              FROM range(0, 400, 1, 3))))
        """;
    List<String> rows =
        assertSameAsSpark(
            "hashpartitioning",
            session -> {
              session.conf().set("spark.faro.frame.encoding", encoding);
              return session.sql(sql);
            });
    assertThat(rows).anyMatch(row -> row.contains("59.999999999"));
  }

  @Test
  void partitionIdsPassThrough() throws ReflectiveOperationException {
    Lines.assumeAtLeast("4.1");
    assertSameAsSpark(
        "shufflepartitionidpassthrough",
        session -> {
          Object byId =
              Dataset.class
                  .getMethod("repartitionById", int.class, Column.class)
                  .invoke(session.range(0, 500, 1, 3), 6, expr("int(nullif(id, 7) - 100)"));
          return ((Dataset<?>) byId).selectExpr("id", "spark_partition_id()");
        });
  }

  @Test
  void nullJoinKeysSpreadAsInSpark() throws ReflectiveOperationException {
    Lines.assumeAtLeast("4.3");
    assertSameAsSpark(
        "nullawarehashpartitioning",
        session ->
            session.sql(
                """
                SELECT *, spark_partition_id()
                FROM (SELECT IF(id % 2 = 0, NULL, id % 30) AS k, id FROM range(0, 500, 1, 3)) a
                LEFT JOIN (SELECT nullif(id, 7) AS k FROM range(0, 20, 1, 2)) b ON a.k = b.k
                """));
  }

  @Test
  void rowsLineUpWithATablesOwnPartitions() throws ReflectiveOperationException {
    List<String> rows =
        assertSameAsSpark(
            Lines.atLeast("4.2") ? "keyedpartitioning" : "keygroupedpartitioning",
            session ->
                session
                    .read()
                    .format(KeyedSource.class.getName())
                    .load()
                    .join(session.range(0, 100, 1, 3).selectExpr("int(id % 10) AS k", "id"), "k")
                    .selectExpr("*", "spark_partition_id()"));
    assertThat(rows).hasSize(10 * KeyedSource.KEYS);
  }

  private static List<String> assertSameAsSpark(String partitioning, Query query)
      throws ReflectiveOperationException {
    Dataset<Row> carried = query.in(spark.session());
    List<String> rows = Rows.sorted(carried);
    assertThat(rows).isEqualTo(Rows.sorted(query.in(spark.stockSession())));
    FinalPlan plan = FinalPlan.of(carried.queryExecution().executedPlan());
    assertThat(plan.text()).containsIgnoringCase("FaroExchange " + partitioning);
    assertThat(plan.carriedOn("local")).isEqualTo(plan.shuffles());
    return rows;
  }
}
