package dev.faro.sql.runtimefilter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.faro.shim.SparkLine;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Reflect;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.CollectMetricsExec$;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A fact has one of 2,000 items, or none. An item has one of 20 kinds, and one has no id. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("map-side")
@Tag("slow")
class RuntimeFilterTest extends FaultSuite {
  private static final int FACTS = 20_000;
  private static final String FEW = "(SELECT * FROM items WHERE kind = 3)";

  @Override
  protected TestSpark start() {
    TestSpark started =
        TestSpark.start(
            Map.of(
                "spark.master",
                "local[2,2]",
                "spark.sql.shuffle.partitions",
                "3",
                "spark.sql.autoBroadcastJoinThreshold",
                "-1",
                "spark.faro.joinFilter.minScanSize",
                "40k"));
    for (String table :
        List.of(
            "facts USING parquet AS SELECT id, nullif(id %% 2000, 5) item, xxhash64(id) %% 100 amount, md5(string(id)) note FROM range(0, %d, 1, 2)"
                .formatted(FACTS),
            "items USING parquet AS SELECT nullif(id, 3) item, id % 20 kind FROM range(0, 2000, 1, 2)",
            "kinds USING parquet AS SELECT id kind, string(id) name FROM range(0, 20, 1, 1)")) {
      started.session().sql("CREATE TABLE " + table);
    }
    return started;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "* FROM facts f JOIN FEW i ON f.item = i.item",
        "* FROM facts f JOIN FEW i ON f.item <=> i.item",
        "* FROM facts f JOIN FEW i ON f.item = i.item AND amount <> kind",
        "* FROM facts f JOIN (SELECT int(item) item FROM FEW) i ON f.item = i.item",
        "* FROM facts f RIGHT JOIN FEW i ON f.item = i.item",
        "* FROM facts f SEMI JOIN FEW i ON f.item = i.item",
        "* FROM FEW i LEFT JOIN facts f ON f.item = i.item",
        "* FROM FEW i ANTI JOIN facts f ON f.item = i.item AND amount + kind <> 7",
        "* FROM FEW i WHERE item < 99 OR EXISTS (SELECT 1 FROM facts f WHERE f.item = i.item AND amount + id > 0)",
        "* FROM FEW i JOIN (SELECT item, count(amount), max(note) FROM facts GROUP BY 1) f ON f.item = i.item",
        "* FROM facts f JOIN items i ON f.item = i.item JOIN kinds k ON i.kind = k.kind WHERE name = '3'"
      })
  void rowsWithoutAPartnerAreDropped(String query) {
    assertThat(dropped(run(query, Map.of()))).isGreaterThan(FACTS * 9 / 10);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "* FROM facts f LEFT JOIN FEW i ON f.item = i.item",
        "/*+ SHUFFLE_HASH(i) */ * FROM facts f JOIN FEW i ON f.item = i.item",
        "/*+ SHUFFLE_HASH(b) */ * FROM facts f JOIN FEW i ON f.item = i.item LEFT JOIN items b ON f.item = b.item",
        "* FROM facts f FULL JOIN FEW i ON f.item = i.item",
        "* FROM facts f ANTI JOIN FEW i ON f.item = i.item",
        "* FROM facts f JOIN items i ON f.item = i.item",
        "* FROM (SELECT *, rank() OVER (ORDER BY id) r FROM facts) f JOIN FEW i ON f.item = i.item",
        "* FROM (SELECT amount, max(item) item, max(note) FROM facts GROUP BY 1) f JOIN FEW i ON f.item = i.item",
        "* FROM (SELECT f.item FROM kinds k LEFT JOIN facts f ON k.kind = f.id) f JOIN FEW i ON f.item <=> i.item",
        "* FROM facts f JOIN (SELECT * FROM items WHERE rand(1) < 0.1) i ON f.item = i.item",
        "count(note) FROM facts f JOIN (SELECT * FROM FEW WHERE length(aes_encrypt(string(item), '0123456789abcdef')) > 0) i ON f.item = i.item",
        "count(note) FROM facts f JOIN (SELECT item FROM items GROUP BY item HAVING try_sum(kind) = 3) i ON f.item = i.item",
        "count(note) > 0 FROM facts f JOIN (SELECT * FROM FEW LIMIT 9) i ON f.item = i.item"
      })
  void rowsThatCountOrCouldCountAreKept(String query) {
    assertThat(dropped(run(query, Map.of()))).isZero();
  }

  @Test
  void anExchangeThatIsReusedIsNotFiltered() {
    Dataset<Row> query =
        run(
            "f.* FROM facts f JOIN FEW i ON f.item = i.item UNION ALL SELECT f.* FROM facts f JOIN (SELECT * FROM items WHERE kind = 4) i ON f.item = i.item",
            Map.of());

    assertThat(dropped(query)).isZero();
    assertThat(PlanMetrics.nodes(query, ReusedExchangeExec.class)).hasSize(1);
  }

  @Test
  void anExchangeThatIsReusedOnceItsPruningIsDroppedIsNotFiltered() {
    spark
        .session()
        .sql(
            "CREATE TABLE parts USING parquet PARTITIONED BY (p) AS SELECT id, amount, int(id % 4) p FROM facts");
    Dataset<Row> query =
        run(
            "x.id, y.id FROM (SELECT * FROM parts WHERE amount = 70) x JOIN (SELECT * FROM parts WHERE amount = 70) y ON x.p = y.p",
            Map.of("spark.faro.joinFilter.minScanSize", "0"));
    assertThat(query.queryExecution().optimizedPlan().toString()).contains("dynamicpruning");
    assertThat(PlanMetrics.nodes(query, ReusedExchangeExec.class)).hasSize(1);
  }

  @Test
  void aQueryStillSharesExchangesWithItsSubquery() {
    String joined = "facts f JOIN FEW i ON f.item = i.item";
    Dataset<Row> query =
        run(
            "id, note, (SELECT avg(id + length(note)) FROM %s) FROM %1$s".formatted(joined),
            Map.of());

    assertThat(PlanMetrics.nodes(query, ReusedExchangeExec.class)).hasSize(2);
  }

  @Test
  void aSourceThatIsReusedFiltersForBoth() {
    Dataset<Row> query =
        run("* FROM facts f JOIN FEW a ON f.item = a.item JOIN FEW b ON f.id = b.item", Map.of());

    assertThat(dropped(query)).isGreaterThan(FACTS * 9 / 10);
    assertThat(PlanMetrics.nodes(query, ReusedExchangeExec.class)).hasSize(1);
  }

  @Test
  void aJoinThatBecomesABroadcastOrIsEmptyDoesNotWait() {
    Map<String, String> broadcast = Map.of("spark.sql.adaptive.autoBroadcastJoinThreshold", "10k");
    run(
        "* FROM facts f JOIN items i ON f.item = i.item JOIN kinds k ON i.kind = k.kind WHERE name = '3'",
        broadcast);
    String none =
        "SELECT * FROM facts f JOIN (SELECT * FROM items WHERE kind + item < 0) i ON f.item = i.item";
    assertThat(spark.session().sql(none).collectAsList()).isEmpty();
    awaitNoDeferredStage();
  }

  @ParameterizedTest
  @CsvSource({
    "spark.faro.joinFilter.maxKeys, 50",
    "spark.faro.joinFilter.enabled, false",
    "spark.sql.files.ignoreCorruptFiles, true",
    "spark.faro.joinFilter.minScanSize, 1g",
    "spark.sql.join.preferSortMergeJoin, false",
    "spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold, 64m",
    "spark.sql.adaptive.enabled, false"
  })
  void itKeepsToItsSettings(String key, String value) {
    assertThat(dropped(run("* FROM facts f JOIN FEW i ON f.item = i.item", Map.of(key, value))))
        .isZero();
  }

  /** It comes last, since in local mode a fetch failure limits the size of later filters. */
  @Test
  @Order(Integer.MAX_VALUE)
  void bothSidesCanBeLostAndRunAgain() {
    Dataset<Row> query = run("* FROM FEW i LEFT JOIN facts f ON f.item = i.item", Map.of());
    List<String> first = Rows.sorted(query);
    long once = dropped(query);

    LocalFiles.all(spark).stream()
        .filter(file -> file.getName().endsWith(".data"))
        .forEach(File::delete);

    assertThat(Rows.sorted(query)).isEqualTo(first);
    assertThat(log.fetchFailures()).isNotEmpty();
    assertThat(dropped(query)).isGreaterThan(once);
  }

  @Test
  void aSourceThatFailsEndsTheQueryAndItsDeferredStage() {
    Hooks.at(
        Point.DRAINING,
        call -> {
          throw new IOException("staged");
        });
    Dataset<Row> query =
        spark
            .session(Map.of("spark.faro.backend", HookedBackend.LOCAL))
            .sql("SELECT * FROM facts f JOIN %s i ON f.item = i.item".formatted(FEW));

    assertThatThrownBy(query::collect).hasMessageContaining("staged");
    awaitNoDeferredStage();
    assertThat(
            new Query(query)
                .exchanges().stream()
                    .map(exchange -> log.runsOf(exchange.shuffleDependency().shuffleId())))
        .containsExactlyInAnyOrder(0, 1);
  }

  /** Both reads have one canonical form, though the second has more files. */
  @Test
  void sourcesThatAreNotReusedHaveKeysOfTheirOwn() {
    SparkSession session = spark.session(Map.of("spark.sql.exchange.reuse", "false"));
    String path = spark.directory().resolve("growing").toString();
    for (int read = 0; read < 2; read++) {
      session.range(100L * read, 100L * read + 100, 1, 1).write().mode("append").parquet(path);
      session
          .read()
          .parquet(path)
          .where("id % 2 + id % 3 = 0")
          .createOrReplaceTempView("read" + read);
    }
    Dataset<Row> query =
        session.sql(
            "SELECT note FROM facts f JOIN read0 r ON f.item = r.id UNION ALL SELECT string(amount) FROM facts f JOIN read1 r ON f.item = r.id");
    assertThat(new Query(query).rowsVia("local")).hasSize(10 * (17 + 34));
    assertThat(
            PlanMetrics.nodes(query, FaroJoinKeysExec.class).stream()
                .map(FaroJoinKeysExec::predicates))
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @Test
  void anObservationBelowTheJoinSeesTheRowsThatItSeesInSpark() {
    SparkSession session =
        spark.session(Map.of("spark.sql.adaptive.coalescePartitions.enabled", "false"));
    Dataset<Row> observed =
        session
            .sql("SELECT item, count(*) n FROM items GROUP BY item")
            .observe("seen", functions.expr("count(*)"));
    Dataset<Row> one = session.sql("SELECT kind item FROM kinds WHERE name = '7'");
    Dataset<Row> query = session.table("facts").join(observed, "item").join(one, "item");
    assertThat(new Query(query).rowsVia("local")).hasSize(10);
    assertThat(seen(query)).isEqualTo(2000);
  }

  /** A filter would empty the stage of the facts, and AQE would then drop the observation. */
  @ParameterizedTest
  @CsvSource({"false, 2000", "true, 0"})
  void anObservationBesideOrAboveTheJoinIsKept(boolean above, long rows) {
    SparkSession session = spark.session();
    Dataset<Row> none =
        session.table("facts").join(session.sql("SELECT item + 5000 item FROM " + FEW), "item");
    Dataset<Row> items = session.table("items");
    Dataset<Row> query =
        above
            ? none.observe("seen", functions.expr("count(*)")).join(items, "item")
            : none.join(items.observe("seen", functions.expr("count(*)")), "item");
    assertThat(query.queryExecution().executedPlan().toString()).doesNotContain("FaroJoinFilter");
    assertThat(new Query(query).rowsVia("local")).isEmpty();
    assertThat(seen(query)).isEqualTo(rows);
  }

  @Test
  void keysThatWerePlannedForAReusedExchangeAreNotUsedWithoutReuse() {
    SparkSession session = spark.session();
    String sql =
        "SELECT * FROM facts f JOIN %s a ON f.item = a.item JOIN %1$s b ON f.id = b.item"
            .formatted(FEW);
    Dataset<Row> query = session.sql(sql);
    assertThat(query.queryExecution().executedPlan().toString()).contains("FaroJoinFilter");
    session.conf().set("spark.sql.exchange.reuse", false);
    assertThat(new Query(query).rowsVia("local"))
        .isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
    assertThat(dropped(query)).isZero();
  }

  @Test
  void theLimitCountsKeysAndNotRows() {
    Dataset<Row> query =
        run(
            "count(note) FROM facts f JOIN (SELECT kind FROM items WHERE item % 7 > 0) i ON f.id = i.kind",
            Map.of(
                "spark.faro.joinFilter.maxKeys",
                "20",
                "spark.sql.constraintPropagation.enabled",
                "false"));
    assertThat(dropped(query)).isGreaterThan(FACTS * 9 / 10);
  }

  /** The windows that go into the merge have other bounds than those that come out. */
  @Test
  void aFilterIsNotPushedBelowTheMergeOfSessionWindows() {
    String merged =
        "SELECT item, session_window, count(*) n FROM sessions GROUP BY item, session_window";
    SparkSession stock = spark.stockSession();
    stock.sql(
        """
        CREATE TABLE sessions USING parquet AS SELECT item, session_window FROM
          (SELECT id % 2 device, id div 2 item, timestamp_seconds(id % 2 * 30) moment FROM range(0, 200, 1, 1))
        GROUP BY item, device, session_window(moment, '1 minute')""");
    stock.sql(
        "CREATE TABLE spans USING parquet AS SELECT item, struct(session_window.start, session_window.end) span, n FROM (%s) WHERE item = 7"
            .formatted(merged));
    Dataset<Row> query =
        run(
            "m.item, m.n FROM (%s) m JOIN spans s ON m.item = s.item AND m.session_window = s.span WHERE s.n > 1"
                .formatted(merged),
            Map.of("spark.faro.joinFilter.minScanSize", "0"));
    assertThat(Rows.sorted(query)).containsExactly("(7, 2)");
  }

  /** Each key comes twice, so far apart that a task could have stopped probing in between. */
  @Test
  void aGroupIsWholeOrAbsentThoughTheFilterDropsFewRows() {
    SparkSession session = spark.session(Map.of("spark.sql.ansi.enabled", "true"));
    session
        .sql(
            "SELECT id % 300000 + id div 600000 * 300000 k, 1 - id div 300000 % 2 n FROM range(0, 1200000, 1, 2)")
        .localCheckpoint()
        .createOrReplaceTempView("twice");
    Dataset<Row> query =
        session.sql(
            """
            SELECT bigint(sum(ratio)) FROM (SELECT k, count(*) / sum(n) ratio FROM twice GROUP BY k)
            JOIN (SELECT id - 1 k FROM range(1, 1500001, 1, 12) WHERE id % 100 != 2) USING (k)""");
    assertThat(new Query(query).rowsVia("local")).containsExactly("(1188000)");
    assertThat(dropped(query)).isBetween(10_000L, 12_000L);
  }

  /** Only the last 10,000 rows of a task have no partner, and it has judged its filter by then. */
  @ParameterizedTest
  @CsvSource({"false, 0, 0", "true, 19000, 20000"})
  void aTaskStopsProbingOnlyIfItsRowsHaveAFixedOrder(boolean fromRdd, long least, long most) {
    SparkSession session =
        spark.session(Map.of("spark.sql.constraintPropagation.enabled", "false"));
    Dataset<Row> ids = session.sql("SELECT id FROM range(0, 620000, 1, 2)");
    Dataset<Row> query =
        (fromRdd ? ids.localCheckpoint() : ids)
            .join(
                session.sql("SELECT id FROM range(0, 611000, 1, 2) WHERE id % 310000 < 300000"),
                "id")
            .selectExpr("count(*)");

    assertThat(new Query(query).rowsVia("local")).containsExactly("(600000)");
    assertThat(PlanMetrics.nodes(query, FaroJoinFilterExec.class)).hasSize(1);
    assertThat(dropped(query)).isBetween(least, most);
  }

  /** The first join removes the one key that does not fit a long. */
  @Test
  void aCastThatCanOverflowIsNotMadeAtTheScan() {
    SparkSession session = spark.session(Map.of("spark.sql.ansi.enabled", "true"));
    session.sql(
        "CREATE TABLE wide USING parquet AS SELECT id, note, cast(if(id = 0, 9999999999999999999, item) AS decimal(19, 0)) item FROM facts");
    Dataset<Row> query =
        session.sql(
            "SELECT /*+ BROADCAST(r) */ note FROM wide w JOIN (SELECT id + 1 id FROM range(%d)) r ON w.id = r.id JOIN %s i ON bigint(w.item) = i.item"
                .formatted(FACTS, FEW));
    session.conf().set("spark.sql.constraintPropagation.enabled", false);

    assertThat(new Query(query).rowsVia("local")).hasSize(990);
  }

  /** The division by zero is in a row beyond the last item, which the upper join never reads. */
  @Test
  void aJoinThatStopsBeforeAnErrorDoesNotBecomeABroadcast() {
    Map<String, String> settings =
        Map.of(
            "spark.sql.ansi.enabled", "true",
            "spark.sql.constraintPropagation.enabled", "false",
            "spark.sql.adaptive.autoBroadcastJoinThreshold", "30k");
    Dataset<Row> query =
        spark
            .session(settings)
            .sql(
                """
                SELECT a.id, note FROM (SELECT id, int(id % 7) w FROM range(0, 40000, 1, 2) WHERE id < 19000 AND id % 100 = 0 OR id > 30000) a
                JOIN (SELECT id, 39000 - id n FROM range(0, 40000, 1, 2)) b ON a.id = b.id AND w / n >= 0
                JOIN facts f ON a.id = f.id""");

    assertThat(new Query(query).rowsVia("local")).hasSize(190);
    assertThat(dropped(query)).isZero();
  }

  /** A sort aggregate adds up only the groups that its join reads, and a long can overflow. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSumAboveTheJoinsSortIsFilteredOnlyOutsideAnsiMode(boolean ansi) {
    Dataset<Row> query =
        run(
            "* FROM FEW JOIN (SELECT item, sum(amount), max(note) FROM facts GROUP BY 1) USING (item)",
            Map.of("spark.sql.ansi.enabled", "" + ansi));

    assertThat(dropped(query) > 0).isEqualTo(!ansi);
  }

  /** The source of a filter ends first, so AQE would broadcast it, with all its columns. */
  @ParameterizedTest
  @CsvSource({
    "9 / max(kind), true, false",
    "max(kind) * 9, true, false",
    "9 / max(kind), false, true",
    "0.2 * max(kind), true, true"
  })
  void aSideIsNotMadeToEndFirstIfItsColumnCanFail(String value, boolean ansi, boolean filtered) {
    Dataset<Row> query =
        run(
            "note, v FROM facts JOIN (SELECT item, %s v FROM FEW GROUP BY 1) USING (item)"
                .formatted(value),
            Map.of(
                "spark.sql.ansi.enabled",
                "" + ansi,
                "spark.sql.adaptive.autoBroadcastJoinThreshold",
                "30k"));

    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** AQE would judge the multiplied rows by the size of the filtered stage, and broadcast them. */
  @ParameterizedTest
  @CsvSource({
    "explode, 30k, false",
    "flatMap, 30k, false",
    "explode, -1, true",
    "flatMap, -1, true"
  })
  void aSideThatMultipliesItsRowsIsNotMadeToLookSmall(
      String how, String threshold, boolean filtered) {
    SparkSession session =
        spark.session(Map.of("spark.sql.adaptive.autoBroadcastJoinThreshold", threshold));
    Dataset<Row> kept = session.sql("SELECT id FROM facts SEMI JOIN " + FEW + " USING (item)");
    Dataset<Row> twice =
        how.equals("explode")
            ? kept.selectExpr("explode(array(id, id)) id")
            : kept.as(Encoders.LONG())
                .flatMap(
                    (FlatMapFunction<Long, Long>) id -> List.of(id, id).iterator(), Encoders.LONG())
                .toDF("id");
    Dataset<Row> query = twice.join(session.range(0, FACTS, 1, 2), "id");

    assertThat(new Query(query).rowsVia("local")).hasSize(2 * 990);
    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** Spark gives a string 20 bytes, and adds up the sizes of a union or a join on distinct keys. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "item, collect_list(note) OVER (PARTITION BY item) v FROM KEPT | false",
        "item, collect_list(repeat(note, 9)) v FROM KEPT GROUP BY item | false",
        "item, note v FROM KEPT UNION ALL SELECT kind, name FROM kinds | false",
        "item, v FROM (SELECT item, max(id) v FROM facts GROUP BY 1) JOIN (SELECT item, note FROM KEPT) USING (item) WHERE note > string(v) | false",
        "item, count(note) OVER (PARTITION BY item) v FROM KEPT | true",
        "item, note v FROM KEPT | true"
      })
  void norIsASideThatCanOutgrowItsEstimate(String side, boolean filtered) {
    Dataset<Row> query =
        run(
            "r.id, length(string(v)) FROM (SELECT %s) JOIN range(0, 9000, 1, 2) r ON item %% 9000 = r.id"
                .formatted(side.replace("KEPT", "facts SEMI JOIN FEW USING (item)")),
            Map.of("spark.sql.adaptive.autoBroadcastJoinThreshold", "30k"));

    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** Spark takes the dropped columns for most of the stage, whatever the length of the notes. */
  @ParameterizedTest
  @CsvSource({"60, false", "2, true"})
  void norIsASideThatKeepsAStringOutOfManyColumns(int columns, boolean filtered) {
    List<String> names = IntStream.range(0, columns).mapToObj(i -> "m" + i).toList();
    spark
        .session()
        .sql(
            "CREATE TABLE wide%d USING parquet AS SELECT item, note, id %s FROM facts"
                .formatted(columns, String.join(", id ", names)));
    Dataset<Row> query =
        run(
            "note FROM (SELECT item, note FROM wide%d w SEMI JOIN FEW i ON w.item = i.item AND (%s > kind)) JOIN range(0, 9000, 1, 2) r ON item %% 9000 = r.id"
                .formatted(columns, String.join(" > kind OR ", names)),
            Map.of("spark.sql.adaptive.autoBroadcastJoinThreshold", "30k"));

    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** AQE takes a final aggregate to be as small as its stage. */
  @ParameterizedTest
  @CsvSource({"40, false", "2, true"})
  void norIsAnAggregateThatComputesManyColumns(int columns, boolean filtered) {
    String products =
        IntStream.range(0, columns)
            .mapToObj(i -> "item * " + i + ".5D")
            .collect(Collectors.joining(", "));
    Dataset<Row> query =
        run(
            "* FROM (SELECT item, %s FROM (SELECT DISTINCT item FROM facts)) JOIN FEW USING (item)"
                .formatted(products),
            Map.of(
                "spark.sql.adaptive.autoBroadcastJoinThreshold", "30k",
                "spark.faro.joinFilter.minScanSize", "0"));

    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** A stream's batch is such an RDD, and commits its state only if its tasks run. */
  /** Spark takes a struct for most of the stage even where it is null. */
  @ParameterizedTest
  @CsvSource({"200, false", "2, true"})
  void norIsASideThatDropsAWideStruct(int fields, boolean filtered) {
    spark
        .session()
        .sql(
            "CREATE TABLE sparse%d USING parquet AS SELECT item, id, if(id < 0, struct(id%s), null) s FROM facts"
                .formatted(fields, ", id + 1".repeat(fields)));
    Dataset<Row> query =
        run(
            "l.id FROM (SELECT item, id FROM sparse%d w SEMI JOIN FEW i ON w.item = i.item AND (s IS NULL OR kind > id)) l JOIN range(0, 9000, 1, 2) r ON item %% 9000 = r.id"
                .formatted(fields),
            Map.of("spark.sql.adaptive.autoBroadcastJoinThreshold", "30k"));

    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** A V1 source can wrap any RDD, such as a streaming batch. */
  @Test
  void aStageThatReadsAnUnknownSourceIsNotDeferred() {
    SparkSession session = spark.session(Map.of("spark.faro.joinFilter.minScanSize", "0"));
    Dataset<Row> source = session.baseRelationToDataFrame(new WrappedRows(session.table("facts")));
    Dataset<Row> query = source.join(session.sql("SELECT * FROM " + FEW), "item");

    assertThat(new Query(query).rowsVia("local")).hasSize(990);
    assertThat(PlanMetrics.nodes(query, FaroJoinFilterExec.class)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStageThatReadsAnRddIsNotDeferred(boolean cached) {
    SparkSession session = spark.session(Map.of("spark.faro.joinFilter.minScanSize", "0"));
    Dataset<Row> batch = session.table("facts").localCheckpoint(false);
    if (cached) {
      batch.cache();
    }
    Dataset<Row> query = batch.join(session.sql("SELECT * FROM " + FEW), "item");

    assertThat(new Query(query).rowsVia("local")).hasSize(990);
    assertThat(PlanMetrics.nodes(query, FaroJoinFilterExec.class)).isEmpty();
    batch.unpersist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "f.item, 9 / (id + 1), note FROM facts f JOIN FEW i ON f.item = i.item ORDER BY f.item LIMIT 10 | false",
        "f.item, id, note FROM facts f JOIN FEW i ON f.item = i.item ORDER BY f.item LIMIT 10 | true",
        "count(x) FROM (SELECT 9 / (id + 1) x, note FROM facts f JOIN FEW i ON f.item = i.item SORT BY f.item LIMIT 10) | false",
        "* FROM (SELECT *, rank() OVER (ORDER BY k) r FROM (SELECT f.item k, 9 / (id + 1), note FROM facts f JOIN FEW i ON f.item = i.item)) WHERE r <= 3 | false",
        "* FROM (SELECT *, rank() OVER (ORDER BY k) r FROM (SELECT f.item k, id, note FROM facts f JOIN FEW i ON f.item = i.item)) WHERE r <= 3 | true",
        "f.item FROM facts f JOIN FEW i ON f.item = i.item AND amount / (kind + 1) > -1 JOIN range(0, 9000, 1, 2) r ON f.id = r.id AND r.id % 3 = 0 ORDER BY f.item LIMIT 5 | false",
        "note FROM facts f JOIN (SELECT * FROM (SELECT *, rank() OVER (PARTITION BY kind ORDER BY item) r FROM items) WHERE 9 / r > 0) w ON f.id = w.item JOIN FEW i ON f.item = i.item | false",
        "note FROM facts f JOIN FEW i ON f.item = i.item AND amount = kind + 1 | false",
        "note FROM facts f JOIN FEW i ON f.item = i.item AND amount = kind | true",
        "note FROM facts f SEMI JOIN FEW i ON f.item = i.item AND amount / kind > 0 | false",
        "note FROM facts f SEMI JOIN FEW i ON f.item = i.item AND amount > kind | true"
      })
  void aKeyConditionOrLimitThatOneJoinSparesAnErrorKeepsThatJoin(String select, boolean filtered) {
    Map<String, String> settings =
        Map.of(
            "spark.sql.ansi.enabled", "true",
            "spark.sql.adaptive.autoBroadcastJoinThreshold", "30k");

    assertThat(dropped(run(select, settings)) > 0).isEqualTo(filtered);
  }

  /** Spark 3.5 allows only an aggregate as such a subquery, which cannot give a second row. */
  @ParameterizedTest
  @CsvSource({"kind, false", "max(kind), true"})
  void aScalarSubqueryThatCanFailBelowALimitKeepsItsJoin(String value, boolean filtered) {
    assumeFalse(SparkLine.NAME.equals("3.5"), "needs Spark 4");
    String select =
        "(SELECT %s FROM items d WHERE d.item = f.item), note FROM facts f JOIN FEW i ON f.item = i.item LIMIT 1000000";

    Dataset<Row> query = run(select.formatted(value), Map.of());

    assertThat(dropped(query) > 0).isEqualTo(filtered);
  }

  /** Like some connectors, the source gives 6 for 6.00, and 7.001 for 7.00. */
  @ParameterizedTest
  @CsvSource({"12, false", "30, false", "12, true"})
  void aDecimalMatchesAtAnyScale(int precision, boolean nested) {
    SparkSession session = spark.session();
    JavaRDD<InternalRow> rows =
        session
            .range(0, 1000, 1, 2)
            .javaRDD()
            .map(id -> rowOf(Decimal.apply(id % 2 == 0 ? id.toString() : id + ".001")))
            .map(row -> nested ? rowOf(row) : row);
    rows.rdd().localCheckpoint().count();
    String type = (nested ? "struct<p: decimal(%d, 2)>" : "decimal(%d, 2)").formatted(precision);
    Dataset<Row> prices =
        Reflect.call(
            session, "internalCreateDataFrame", rows.rdd(), StructType.fromDDL("k " + type), false);
    Dataset<Row> query =
        prices.join(
            session.sql(
                "SELECT cast(%s AS %s) k FROM range(0, 200, 1, 2) WHERE id < 100"
                    .formatted(nested ? "struct(id)" : "id", type)),
            "k");

    assertThat(new Query(query).rowsVia("local")).hasSize(100);
    assertThat(dropped(query) > 800).isEqualTo(!nested);
  }

  private static final class WrappedRows extends BaseRelation implements TableScan {
    private final Dataset<Row> rows;

    WrappedRows(Dataset<Row> rows) {
      this.rows = rows;
    }

    @Override
    public SQLContext sqlContext() {
      return rows.sparkSession().sqlContext();
    }

    @Override
    public StructType schema() {
      return rows.schema();
    }

    @Override
    public RDD<Row> buildScan() {
      return rows.rdd();
    }
  }

  private static InternalRow rowOf(Object value) {
    return new GenericInternalRow(new Object[] {value});
  }

  private Dataset<Row> run(String select, Map<String, String> settings) {
    String sql = "SELECT " + select.replace("FEW", FEW);
    Dataset<Row> query = spark.session(settings).sql(sql);
    assertThat(new Query(query).rowsVia("local"))
        .isEqualTo(Rows.sorted(spark.stockSession().sql(sql)));
    return query;
  }

  private static long seen(Dataset<Row> query) {
    return CollectMetricsExec$.MODULE$
        .collect(query.queryExecution().executedPlan())
        .apply("seen")
        .getLong(0);
  }

  private static long dropped(Dataset<Row> query) {
    return PlanMetrics.sum(query, FaroJoinFilterExec.class, "rows");
  }

  private static void awaitNoDeferredStage() {
    Wait.until("deferred stages to end", () -> !DeferredMapStageTest.isAnyStageDeferred());
  }
}
