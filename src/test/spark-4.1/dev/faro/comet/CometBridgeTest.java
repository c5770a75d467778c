package dev.faro.comet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.Scala;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Rows;
import dev.faro.testing.Tables;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("comet")
class CometBridgeTest extends FaultSuite {
  private static final CountDownLatch READING = new CountDownLatch(1);
  private static final String JOIN = "SELECT * FROM facts a JOIN keys b ON a.id = b.id";

  @Override
  protected TestSpark start() {
    TestSpark started =
        TestSpark.start(
            WithComet.SETTINGS,
            Map.of("spark.master", "local[2,2]", "spark.sql.autoBroadcastJoinThreshold", "-1"));
    SparkSession stock = WithComet.stockSession(started);
    stock.sql(
        """
        CREATE TABLE facts USING parquet AS SELECT id, if(id % 11 = 0, null, id % 97) AS key, 'text ' || id % 13 AS text,
          cast(id * 7 % 1000 / 8 AS DECIMAL(12, 3)) AS price, cast(id AS DECIMAL(30, 4)) AS wide, double(id % 64) AS real,
          id % 3 = 0 AS flag, if(id % 5 = 0, null, named_struct('list', array(id, null), 'pairs', map(string(id % 3), id))) AS nested
        FROM range(0, 30000, 1, 3)""");
    stock.sql(
        "CREATE TABLE keys USING parquet AS SELECT id * 3 AS id, string(id) AS name FROM range(0, 5000, 1, 2)");
    return started;
  }

  @AfterEach
  void requireNoBatchHeld() {
    Wait.until("Comet's batches to be released", () -> WithComet.arrowBytesHeld() == 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CometSortMergeJoin | " + JOIN,
        "CometHashJoin | SELECT /*+ SHUFFLE_HASH(b) */ * FROM facts a JOIN keys b ON a.id = b.id",
        "CometHashAggregate | SELECT key, text, count(*), sum(price), avg(wide) FROM facts GROUP BY key, text",
        "CometSort | SELECT * FROM facts ORDER BY text, id",
        "CometUnion | SELECT /*+ REPARTITION(3, id) */ id FROM facts UNION ALL SELECT /*+ REPARTITION(2, name) */ id FROM keys"
      })
  void noRowsStandBesideAnExchange(String operator, String sql) {
    for (String adaptive : List.of("true", "false")) {
      Dataset<Row> query = assertSparksRows(sql, Map.of("spark.sql.adaptive.enabled", adaptive));
      List<String> names =
          FinalPlan.nodes(query.queryExecution().executedPlan()).stream()
              .map(SparkPlan::nodeName)
              .toList();
      int exchanges = new Query(query).exchanges().size();

      assertThat(names).contains(operator).doesNotContain("FaroRows", "RowToColumnar");
      assertThat(names)
          .filteredOn(name -> name.contains("ToRow"))
          .as("that of the result")
          .hasSize(1);
      assertThat(names).filteredOn("FaroFromComet"::equals).hasSize(exchanges);
      assertThat(names).filteredOn("FaroToComet"::equals).hasSize(exchanges);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "count(key), count(DISTINCT text), sum(id), sum(price), sum(wide), sum(real)",
        "avg(id), avg(price), avg(wide), avg(real), min(text), max(price), max(flag)",
        "try_sum(id), try_avg(price), bit_and(id), bit_or(int(id)), bit_xor(id), count(*) FILTER (WHERE flag)",
        "round(var_samp(real), 6), round(stddev_pop(real), 6), round(corr(id, real), 6), round(covar_pop(id, real), 3)",
        "first(key), last(key, true), max_by(price, id), bool_and(flag), approx_count_distinct(id)",
        "sort_array(collect_set(text)), sum(DISTINCT price), avg(wide)"
      })
  void partialAggregatesKeepTheirMeaning(String functions) {
    for (String adaptive : List.of("true", "false")) {
      assertSparksRows(
          "SELECT key, %s FROM facts GROUP BY key".formatted(functions),
          Map.of("spark.sql.adaptive.enabled", adaptive));
      assertSparksRows(
          "SELECT %s FROM facts WHERE key = 5".formatted(functions),
          Map.of("spark.sql.adaptive.enabled", adaptive));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void aPartialAggregateGoesBackToSparkWithItsFinalOne(String adaptive) {
    Dataset<Row> query =
        assertSparksRows(
            "SELECT key, avg(price), sum(wide), count(*) FROM facts GROUP BY key",
            Map.of(
                "spark.sql.adaptive.enabled",
                adaptive,
                org.apache.comet.CometConf.COMET_ENABLE_FINAL_HASH_AGGREGATE().key(),
                "false"));

    assertThat(new Query(query).plan().text())
        .contains("CometNativeScan", "FaroRows")
        .doesNotContain("CometHashAggregate");
  }

  @Test
  void sparksOperatorsGetRowsUnderCometsNativeConversion() {
    assertSparksRows(
        "SELECT java_method('java.lang.Long', 'toHexString', id) FROM (SELECT /*+ REPARTITION(3, id) */ id FROM keys)",
        Map.of(
            "spark.comet.exec.columnarToRow.native.enabled",
            "true",
            "spark.comet.exec.project.enabled",
            "false"));
  }

  @Test
  void aReusedExchangeAndALateBroadcastStayNative() {
    String twice = "SELECT a.id, b.name FROM keys a JOIN keys b ON a.id = b.id AND a.name = b.name";

    for (String adaptive : List.of("true", "false")) {
      assertThat(planOf(twice, Map.of("spark.sql.adaptive.enabled", adaptive)))
          .contains("ReusedExchange", "CometSortMergeJoin");
    }
    assertThat(
            new Query(
                    assertSparksRows(
                        JOIN, Map.of("spark.sql.adaptive.autoBroadcastJoinThreshold", "1m")))
                .plan()
                .text())
        .contains("CometBroadcastHashJoin");
  }

  @Test
  void textThatMayNotBeValidIsKeptFromComet() {
    String sql =
        "SELECT hex(text) FROM (SELECT /*+ REPARTITION(3, text) */ %s AS text FROM range(99))";
    String fromBytes = sql.formatted("string(unhex(hex(id)))");

    assertThat(planOf(sql.formatted("'id ' || id"), Map.of())).contains("FaroToComet");
    assertThat(planOf(sql.formatted("string(x'FF') || id"), Map.of()))
        .doesNotContain("FaroToComet");
    assertThat(planOf(fromBytes, Map.of())).doesNotContain("FaroToComet");
    assertThat(planOf(fromBytes, Map.of("spark.faro.comet.assumeValidText", "true")))
        .contains("FaroToComet");
    assertThat(planOf(JOIN, Map.of("spark.comet.scan.enabled", "false")))
        .doesNotContain("FaroToComet");
  }

  @Test
  void aSkewedJoinGivesSparksRows() {
    String sql = "SELECT a.id, b.name FROM facts a JOIN keys b ON if(a.id < 25000, 3, a.id) = b.id";
    Map<String, String> small =
        Map.of(
            "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes",
            "1k",
            "spark.sql.adaptive.advisoryPartitionSizeInBytes",
            "1k");

    assertThat(planOf(sql, small)).contains("CometSortMergeJoin");
  }

  @Test
  void anIntervalIsNotLeftForCometToBroadcast() {
    String sql =
        "SELECT /*+ BROADCAST(b) */ b.* FROM keys a JOIN (SELECT /*+ REPARTITION(2, id) */ id, make_dt_interval(int(id)) FROM range(9)) b ON a.id = b.id";

    assertThat(planOf(sql, Map.of())).doesNotContain("CometBroadcastExchange");
  }

  @Test
  void withCometOffForAQueryNothingOfItIsLeft() {
    assertThat(planOf(JOIN, Map.of("spark.comet.enabled", "false"))).doesNotContain("Comet");
  }

  @Test
  void randomTablesCrossInBothDirections() {
    int crossed = 0;
    for (int seed = 0; seed < 24; seed++) {
      RandomData data = new RandomData(seed);
      StructType schema = data.schema(RandomTypes.PARQUET, 3);
      String path = spark.directory().resolve("random-" + seed).toString();
      var stock = (org.apache.spark.sql.classic.SparkSession) WithComet.stockSession(spark);
      stock.conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
      stock.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
      List<InternalRow> rows = List.copyOf(Tables.project(schema, data.rows(schema, 300)));
      stock
          .internalCreateDataFrame(
              stock
                  .sparkContext()
                  .parallelize(Scala.seq(rows), 2, Scala.<InternalRow>tag(InternalRow.class)),
              schema,
              false)
          .withColumn("id", functions.monotonically_increasing_id())
          .write()
          .parquet(path);
      String sql = "SELECT * FROM parquet.`%s` DISTRIBUTE BY id SORT BY id".formatted(path);
      SparkSession session =
          spark.session(
              Map.of(
                  "spark.sql.adaptive.enabled",
                  "false",
                  "spark.faro.frame.encoding",
                  seed % 2 == 0 ? "packed" : "arrow"));
      Dataset<Row> query = session.sql(sql);
      stock.conf().set("spark.sql.adaptive.enabled", "false");

      assertThat(Rows.bytesByPartition(query.queryExecution().toRdd()))
          .as("seed %d, %s", seed, schema)
          .isEqualTo(Rows.bytesByPartition(stock.sql(sql).queryExecution().toRdd()));
      new Query(query).assertCarriedBy("local");
      crossed +=
          new Query(query).plan().text().matches("(?s).*FaroToComet.*FaroFromComet.*") ? 1 : 0;
    }
    assertThat(crossed).isGreaterThan(8);
  }

  @Test
  void lostOutputIsComputedAgain() {
    Query query = new Query(session("local").sql(JOIN));
    List<String> rows = query.rowsVia("local");
    assertThat(
            LocalFiles.of(spark, query.shuffleId()).stream()
                .filter(file -> file.getName().endsWith(".data"))
                .findFirst()
                .orElseThrow()
                .delete())
        .isTrue();

    assertThat(query.rowsVia("local")).isEqualTo(rows);
    assertThat(log.fetchFailures()).isNotEmpty();
  }

  @Test
  void batchesAreReleasedWhenAnOperatorFailsOrStopsEarly() {
    SparkSession session = session("local");

    assertThatThrownBy(
            () ->
                session
                    .sql(
                        "SELECT id DIV (id - 4242) FROM (SELECT /*+ REPARTITION(2, id) */ id FROM facts)")
                    .collectAsList())
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertThatThrownBy(
            () ->
                session
                    .sql(
                        "SELECT /*+ REPARTITION(2, share) */ id DIV (id - 9242) AS share FROM facts")
                    .collectAsList())
        .hasMessageContaining("DIVIDE_BY_ZERO");
    assertThat(session.sql(JOIN).javaRDD().take(3)).hasSize(3);
  }

  @Test
  void batchesAreReleasedWhenAJobIsCancelled() throws InterruptedException {
    var held =
        session("local")
            .sql(JOIN)
            .javaRDD()
            .foreachAsync(
                row -> {
                  READING.countDown();
                  Wait.until("the kill", TaskContext.get()::isInterrupted);
                  TaskContext.get().killTaskIfInterrupted();
                });
    READING.await();
    assertThat(WithComet.arrowBytesHeld()).isPositive();

    held.cancel(true);
  }

  private String planOf(String sql, Map<String, String> settings) {
    return new Query(assertSparksRows(sql, settings)).plan().text();
  }

  private Dataset<Row> assertSparksRows(String sql, Map<String, String> settings) {
    Dataset<Row> query = spark.session(settings).sql(sql);
    List<String> rows = new Query(query).rowsVia("local");
    assertThat(rows.equals(Rows.sorted(WithComet.stockSession(spark).sql(sql))))
        .as(new Query(query).plan().text())
        .isTrue();
    return query;
  }
}
