package dev.faro.sql.partialaggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.sql.plan.PlanWalk;
import dev.faro.testing.Lines;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("map-side")
@Tag("slow")
class AggregateBypassTest extends FaultSuite {
  private static final int ROWS = 40_000;
  private static final int TRIAL = 1000;
  private static final String ANSI = "spark.sql.ansi.enabled";
  private static final Map<String, String> ANSI_WITH_LATE_BROADCASTS =
      Map.of(
          ANSI,
          "true",
          "spark.sql.autoBroadcastJoinThreshold",
          "-1",
          "spark.sql.adaptive.autoBroadcastJoinThreshold",
          "400k");

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.faro.adaptiveCombine.trialRows",
            "" + TRIAL,
            "spark.sql.shuffle.orderIndependentChecksum.enabled",
            "false",
            "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch",
            "false"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rowsThatStartAGroupEachPassBy(boolean adaptive) {
    long passed =
        passedBy(
            Map.of("spark.sql.adaptive.enabled", "" + adaptive),
            "id % 30000",
            "count(*), count(v), sum(v), avg(smallint(v)), min(v), max(v), bit_xor(v), sum(cast(v AS decimal(13, 2))), avg(cast(v AS decimal(28, 2)))");

    assertThat(passed).isEqualTo(ROWS - TRIAL + 1);
  }

  @Test
  void distinctGroupsAndTheirMergedBuffersPassBy() {
    assertThat(passedBy(Map.of(), "id % 30000", "count(DISTINCT v % 7), sum(v)"))
        .isGreaterThan(ROWS);
  }

  @Test
  void thePlanShowsTheKeysAlone() {
    Dataset<Row> query = spark.session().range(9).repartition(2).groupBy("id").count();

    assertThat(new Query(query).rowsVia("local")).hasSize(9);
    assertThat(PlanMetrics.nodes(query, FaroCombineExec.class).get(0).simpleString(9))
        .matches("FaroCombine \\[id#\\d+L]");
  }

  /** The JIT compiles no larger method. Under this limit, Spark would leave generated code. */
  @Test
  void noMethodOfLargeAggregatesPassesEightThousandBytes() {
    String maxima =
        IntStream.range(0, 28)
            .mapToObj(
                "max(CASE WHEN v > %d THEN cast(v AS DECIMAL(12, 2)) * (1 - v) ELSE 0 END)"
                    ::formatted)
            .collect(Collectors.joining(", "));
    assertThat(passedBy(Map.of("spark.sql.codegen.hugeMethodLimit", "8000"), "id % 30000", maxima))
        .isPositive();
  }

  @Test
  void functionsThatShareASubexpressionAreAllCombined() {
    assertThat(passedBy(Map.of(), "id % 30000", "sum(v + hash(k)), max(v - hash(k))")).isZero();
  }

  /** An expand keeps a value that it computes in an element of one of the stage's arrays. */
  @Test
  void rowsFromAnExpandPassBy() {
    assertThat(
            passedBy(
                Map.of(
                    "spark.sql.codegen.fallback",
                    "false",
                    "spark.sql.codegen.splitConsumeFuncByOperator",
                    "false"),
                "id % 30000",
                "count(DISTINCT v), count(DISTINCT string(v + 1)), count(string(v))"))
        .isPositive();
  }

  @Test
  void aDistinctSumThatFitsInTheOrderOfItsRowsDoesNotOverflow() {
    String sql =
        """
        SELECT try_sum(DISTINCT CASE WHEN id = 0 THEN -6000000000000000000 WHEN id IN (2000, 2001) THEN 6000000000000000000 + id ELSE id END)
        FROM range(0, 6000, 1, 2)""";
    Dataset<Row> query = spark.session(Map.of("spark.sql.shuffle.partitions", "1")).sql(sql);
    assertThat(new Query(query).rowsVia("local")).containsExactly("(6000000000017997000)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(DISTINCT v) s FROM t UNION ALL SELECT try_sum(DISTINCT v) FROM t",
        "SELECT try_sum(v) OVER () s FROM (SELECT DISTINCT v FROM t)"
      })
  void aSumOfGroupsThatAreSharedOrInAWindowDoesNotOverflow(String sums) {
    String sql =
        """
        WITH t AS (
          SELECT CASE WHEN id = 0 THEN -6000000000000000000 WHEN id IN (2000, 2001) THEN 6000000000000000000 + id ELSE id END v
          FROM range(0, 6000, 1, 2))
        SELECT max(s) FROM (%s)"""
            .formatted(sums);
    Dataset<Row> query = spark.session(Map.of("spark.sql.shuffle.partitions", "1")).sql(sql);
    assertThat(new Query(query).rowsVia("local")).containsExactly("(6000000000017997000)");
  }

  @Test
  void fewGroupsAreAllCombined() {
    assertThat(passedBy(Map.of(), "id % 700", "sum(v)")).isZero();
  }

  @Test
  void combiningStartsAgainWhenKeysComeBack() {
    assertThat(passedBy(Map.of(), "id % 4200", "sum(v)")).isEqualTo(8 * TRIAL);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sum(bigint(v))                           | false | true
          sum(bigint(v))                           | true  | false
          try_sum(bigint(v))                       | false | false
          try_sum(v)                               | true  | true
          sum(cast(v AS DECIMAL(8, 2)))            | true  | true
          sum(cast(v AS DECIMAL(28, 2)))           | true  | true
          sum(cast(v AS DECIMAL(29, 2)))           | false | false
          avg(cast(v AS DECIMAL(29, 2)))           | true  | false
          avg(cast(v AS DECIMAL(11, 2)))           | false | false
          avg(v)                                   | false | false
          sum(double(v))                           | false | false
          sum(make_ym_interval(v))                 | false | false
          sum(v * 2)                               | true  | true
          sum(decimal(v) * 0.01)                   | false | false
          max(float(v))                            | false | false
          first(v), last(v)                        | false | false
          """)
  void rowsPassOnlyIfTheirOrderCannotMatter(String functions, String ansi, boolean passes) {
    assertThat(passedBy(Map.of(ANSI, ansi), "id % 30000", functions) > 0).isEqualTo(passes);
  }

  /** Group 0 has one row before the first trial ends, and two after it. */
  @ParameterizedTest
  @CsvSource({
    "sum, 6000000000000000000, true",
    "try_sum, 6000000000000000000, false",
    "sum, 60000000000000000000000000000000000000BD, false",
    "sum, 1e308D, false"
  })
  void aSumThatFitsInTheOrderOfItsRowsDoesNotOverflow(String function, String large, String ansi) {
    Dataset<Row> query =
        spark
            .session(Map.of(ANSI, ansi))
            .sql(
                """
                SELECT %s(v) = %s FROM (
                  SELECT if(id IN (2000, 2001), 0, id) k, CASE WHEN id = 0 THEN -%2$s WHEN id IN (2000, 2001) THEN %2$s ELSE 1 END v
                  FROM range(0, 6000, 1, 2))
                GROUP BY k HAVING min(k) = 0 OR count(*) > 1"""
                    .formatted(function, large));
    assertThat(new Query(query).rowsVia("local")).containsExactly("(true)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"spark.faro.adaptiveCombine.enabled", "spark.sql.codegen.wholeStage"})
  void itCanBeOff(String key) {
    assertThat(passedBy(Map.of(key, "false"), "id", "sum(v)")).isZero();
  }

  @ParameterizedTest
  @CsvSource({"range, true", "shuffle, false", "rdd, false"})
  void rowsInNoFixedOrderAreAllCombinedIfSparkComparesAttempts(String source, boolean ordered) {
    Lines.assumeAtLeast("4.1");
    for (boolean compares : List.of(false, true)) {
      Dataset<Long> ids =
          spark
              .session(
                  Map.of(
                      "spark.sql.shuffle.orderIndependentChecksum.enabled",
                      "" + compares,
                      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch",
                      "" + compares))
              .range(0, ROWS, 1, 2);
      Dataset<Long> input =
          switch (source) {
            case "shuffle" -> ids.repartition(2, functions.expr("id % 3"));
            case "rdd" -> ids.localCheckpoint();
            default -> ids;
          };
      Dataset<Row> query = input.groupBy(functions.expr("id + 1")).count();

      assertThat(new Query(query).rowsVia("local")).hasSize(ROWS);
      assertThat(PlanMetrics.sum(query, FaroCombineExec.class, "rows") == 0)
          .isEqualTo(compares && !ordered);
    }
  }

  /** The group that divides by zero has no partner, so a broadcast join never computes it. */
  @ParameterizedTest
  @CsvSource({"sum(amount) / sum(n), false", "sum(amount), true"})
  void rowsAreCombinedIfALargerStageCouldBringAnErrorOut(String value, boolean passes) {
    Map<String, String> settings = new HashMap<>(ANSI_WITH_LATE_BROADCASTS);
    settings.put("spark.faro.joinFilter.enabled", "false");
    Dataset<Row> query =
        spark
            .session(settings)
            .sql(
                """
                SELECT k, v FROM
                  (SELECT k, %s v FROM (SELECT id div 2 k, int(id) amount, int(least(id div 2, 1)) n FROM range(0, 80000, 1, 2)) GROUP BY k)
                JOIN (SELECT DISTINCT 1 + id %% 10000 k FROM range(0, 38000, 1, 2)) USING (k)"""
                    .formatted(value));

    assertThat(new Query(query).rowsVia("local")).hasSize(10_000);
    assertThat(PlanMetrics.sum(query, FaroCombineExec.class, "rows") > 0).isEqualTo(passes);
  }

  /** Each join reads a quotient. The bucketed one has a zero, which only a broadcast skips. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT max(v) FROM (SELECT k, 9 div n v FROM bucketed) JOIN KEYS USING (k)",
        "SELECT count(k) FROM KEYS UNION ALL SELECT (SELECT max(v) FROM QUOTIENTS JOIN KEYS USING (k))",
        "SELECT max(v) FROM QUOTIENTS JOIN KEYS USING (k) UNION ALL SELECT (SELECT count(k) FROM KEYS)"
      })
  void noRowsPassOnTheWayToSuchAJoinFromAnywhereInItsQuery(String sql) {
    SparkSession session = spark.session(ANSI_WITH_LATE_BROADCASTS);
    String rows = "SELECT id div 2 k, int(least(id div 2, 1)) n FROM range(0, 160000, 1, 2)";
    session.sql(
        "CREATE TABLE IF NOT EXISTS bucketed USING parquet CLUSTERED BY (k) INTO %s BUCKETS AS %s"
            .formatted(session.conf().get("spark.sql.shuffle.partitions"), rows));
    Dataset<Row> query =
        session.sql(
            sql.replace(
                    "QUOTIENTS",
                    "(SELECT k, 18 div count(n) v FROM (%s) GROUP BY k)".formatted(rows))
                .replace(
                    "KEYS",
                    "(SELECT DISTINCT 1 + id % 10000 k FROM range(0, 38000, 1, 2) WHERE 1 + id % 10000 IS NOT NULL)"));

    assertThat(PlanWalk.EVERYTHING.nodes(query.queryExecution().executedPlan()))
        .noneMatch(FaroCombineExec.class::isInstance);
    assertThat(new Query(query).rowsVia("local")).contains("(9)");
  }

  /** The size of the groups decides each join's kind or its build side, unless it is settled. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "max(v), max(c) FROM (SELECT id, 9 div (id - 20000) v FROM range(30000)) JOIN GROUPS ON id = k | true | false",
        "max(v), max(c) FROM (SELECT id, 9 div (id + 1) v FROM range(90000) WHERE id % 45000 = 0) JOIN (SELECT k, c FROM GROUPS UNION ALL SELECT id, 1 FROM range(90000)) ON id < k | true | false",
        "max(v), max(c) FROM (SELECT id, decimal(id) % 0.007BD v FROM range(30000)) JOIN GROUPS ON id = k | false | false",
        "max(v), max(c) FROM (SELECT id, decimal(id) / 0.007BD v FROM range(30000)) JOIN GROUPS ON id = k | false | true",
        "max(v), max(c) FROM (SELECT explode(sequence(id, id + 9)) v FROM range(30000)) JOIN GROUPS ON v = k | false | false",
        "max(c) FROM range(0, 90000, 1, 2) a JOIN GROUPS ON k > 89990 - id AND c div id < 9 WHERE id % 89000 = 88999 | true | false",
        "max(id) FROM (SELECT * FROM range(90000) WHERE id < 9) FULL JOIN GROUPS ON id > k | false | false",
        "/*+ BROADCAST(a, g) */ max(c) FROM range(90000) a JOIN GROUPS g ON id = k | false | false",
        "/*+ BROADCAST(g) */ max(c) FROM range(90000) a JOIN GROUPS g ON id = k | false | true",
        "/*+ SHUFFLE_HASH(a, g) */ max(c) FROM range(90000) a JOIN GROUPS g ON id = k | false | false",
        "max(v), max(id) FROM (SELECT k, 9 div c v FROM GROUPS) JOIN range(9) ON id = k | true | true"
      })
  void anyJoinThatAqeMayPlanAgainCounts(String select, boolean ansi, boolean passes) {
    Map<String, String> settings =
        Map.of(ANSI, "" + ansi, "spark.sql.autoBroadcastJoinThreshold", "500k");
    String groups = "(SELECT id % 3000 k, count(*) c FROM range(0, 6000, 1, 2) GROUP BY 1)";
    Dataset<Row> query = spark.session(settings).sql("SELECT " + select.replace("GROUPS", groups));

    assertThat(new Query(query).rowsVia("local")).hasSize(1);
    assertThat(PlanMetrics.sum(query, FaroCombineExec.class, "rows") > 0).isEqualTo(passes);
  }

  /** Larger groups would make AQE broadcast the files instead, whatever they hold. */
  @ParameterizedTest
  @CsvSource({"pages, false", "range(30000), true"})
  void rowsAreCombinedIfTheOtherSideIsSmallOnlyOnDisk(String other, boolean passes) {
    SparkSession session = spark.session(Map.of("spark.sql.autoBroadcastJoinThreshold", "500k"));
    session.sql("CREATE TABLE IF NOT EXISTS pages USING parquet AS SELECT id FROM range(30000)");
    Dataset<Row> query =
        session.sql(
            "SELECT * FROM (SELECT id %% 3000 k, count(*) FROM range(0, 6000, 1, 2) GROUP BY 1) JOIN %s ON id = k"
                .formatted(other));

    assertThat(new Query(query).rowsVia("local")).hasSize(3000);
    assertThat(PlanMetrics.sum(query, FaroCombineExec.class, "rows") > 0).isEqualTo(passes);
  }

  private long passedBy(Map<String, String> settings, String key, String functions) {
    String sql =
        "SELECT k, t, %s FROM (SELECT nullif(%s, 3) k, string(%2$s %% 5) t, nullif(int(id * 13 %% 101), 7) v FROM range(0, %d, 1, 1) UNION ALL SELECT -1, '1', 1) GROUP BY 1, 2"
            .formatted(functions, key, ROWS);
    SparkSession stock = spark.stockSession();
    settings.forEach(stock.conf()::set);
    Dataset<Row> query = spark.session(settings).sql(sql);
    assertThat(new Query(query).rowsVia("local")).isEqualTo(Rows.sorted(stock.sql(sql)));
    return PlanMetrics.sum(query, FaroCombineExec.class, "rows");
  }
}
