package dev.faro.sql.runtimefilter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanWalk;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.PlanMetrics;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.apache.logging.log4j.Level;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/**
 * A stage that waits for its filter, while plans, queries and threads change around it. The side
 * that gives the keys is the only one with a single map, by which a hook can hold it.
 */
@Tag("every-line")
class DeferredMapStageTest extends FaultSuite {
  private static final int MATCHES = 100;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        Map.of(
            "spark.master", "local[3]",
            "spark.serializer", "org.apache.spark.serializer.KryoSerializer",
            "spark.kryo.registrationRequired", "true",
            "spark.sql.shuffle.partitions", "3",
            "spark.sql.autoBroadcastJoinThreshold", "-1",
            "spark.sql.constraintPropagation.enabled", "false",
            "spark.faro.backend", HookedBackend.LOCAL,
            "spark.faro.joinFilter.minScanSize", "0"));
  }

  @AfterEach
  void requireNoDeferredStage() {
    spark.session().catalog().clearCache();
    Wait.until("deferred stages to end", () -> !isAnyStageDeferred());
  }

  @Test
  void theFilterIsBroadcastWhereKryoRequiresRegistration() {
    Dataset<Row> join = join(spark.session());
    assertThat(new Query(join).rowsVia(HookedBackend.LOCAL)).hasSize(MATCHES);
    assertThat(dropped(join)).isPositive();
  }

  @Test
  void aSideThatAFilterLeavesWithFewKeysIsStillBroadcast() {
    SparkSession session =
        spark.session(
            Map.of(
                "spark.sql.shuffle.partitions", "50",
                "spark.sql.adaptive.autoBroadcastJoinThreshold", "100k"));
    Dataset<Row> small = session.range(0, 100_000, 1, 2).where("id % 200 = 0").selectExpr("id k");
    Dataset<Row> skewed =
        session.range(0, 30_000, 1, 2).where("id % 7 != 9").selectExpr("id % 2 * 200 k", "id v");
    Dataset<Row> join = small.join(skewed, "k");

    assertThat(new Query(join).rowsVia(HookedBackend.LOCAL)).hasSize(30_000);
    assertThat(dropped(join)).isGreaterThan(490);
    assertThat(PlanMetrics.nodes(join, BroadcastHashJoinExec.class)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"3, false", "4, true"})
  void aFilterIsNotPushedBelowAnExchangeOfSparks(String maxColumns, boolean filtered) {
    SparkSession session =
        spark.session(
            Map.of("spark.faro.strict", "false", "spark.faro.cost.maxColumns", maxColumns));
    Dataset<Row> other = session.range(0, 7, 1, 2).selectExpr("id v", "id + 1 a", "id + 2 b");
    Dataset<Row> join = large(session).join(other, "v").join(few(session), "k");

    assertThat(join.collectAsList()).hasSize(MATCHES);
    assertThat(dropped(join) > 0).isEqualTo(filtered);
  }

  @Test
  void aThreadMayHaveTheIdOfAQueryThatHasEnded() throws Exception {
    Dataset<Row> join = join(spark.session());
    Future<Long> rows =
        Wait.inBackground(
            () -> {
              spark.context().setLocalProperty(SQLExecution.EXECUTION_ID_KEY(), "987654321");
              return join.queryExecution().toRdd().count();
            });
    assertThat(Wait.result(rows)).isEqualTo(MATCHES);
    assertThat(dropped(join)).isPositive();
  }

  /** A cache's plan is run like this, under the id of whichever query first needs it. */
  @Test
  void aPlanMayOutliveTheQueryWhoseIdItHas() throws Exception {
    CountDownLatch keys = holdKeys();
    SparkSession session = spark.session();
    Dataset<Row> join = join(session);
    Future<Long> rows =
        SQLExecution.withNewExecutionId(
            session.range(4).repartition(2).queryExecution(),
            Option.empty(),
            () -> {
              Future<Long> started = Wait.inBackground(() -> join.queryExecution().toRdd().count());
              Wait.until("a stage to be deferred", DeferredMapStageTest::isAnyStageDeferred);
              return started;
            });
    keys.countDown();
    assertThat(Wait.result(rows)).isEqualTo(MATCHES);
    assertThat(dropped(join)).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStageThatItsPlanHasDroppedNeverRuns(boolean hasExecutionId) {
    CountDownLatch keys = holdKeys();
    Dataset<Row> query = emptyJoin(spark.session());
    assertThat(
            hasExecutionId ? query.collectAsList().size() : query.queryExecution().toRdd().count())
        .isZero();
    Wait.until("the deferred stage to end", () -> !isAnyStageDeferred());
    keys.countDown();
    AdaptiveSparkPlanExec plan = (AdaptiveSparkPlanExec) query.queryExecution().executedPlan();
    assertThat(log.runsOf(filteredExchangeOf(plan).shuffleDependency().shuffleId())).isZero();
  }

  /**
   * Spark Connect and a stream's stop interrupt the query, and then cancel the jobs that it has.
   */
  @ParameterizedTest
  @CsvSource({"true, true", "false, true", "true, false"})
  void aStageWhoseQueryWasInterruptedNeverRuns(String reuse, boolean hasExecutionId) {
    CountDownLatch keys = holdKeys();
    Dataset<Row> join = join(spark.session(Map.of("spark.sql.exchange.reuse", reuse)));
    Future<?> query =
        Wait.inBackground(
            () -> hasExecutionId ? join.collectAsList() : join.queryExecution().toRdd());
    Wait.until("a stage to be deferred", DeferredMapStageTest::isAnyStageDeferred);

    query.cancel(true);

    Wait.until("the deferred stage to end", () -> !isAnyStageDeferred());
    keys.countDown();
    FaroExchangeExec filtered =
        PlanMetrics.nodes(join, FaroExchangeExec.class).stream()
            .filter(exchange -> exchange.exists(FaroJoinFilterExec.class::isInstance))
            .findFirst()
            .orElseThrow();
    assertThat(log.runsOf(filtered.shuffleDependency().shuffleId())).isZero();
  }

  @Test
  void anEarlierFailureInItsJobGroupDoesNotStopAStage() {
    SparkSession session = spark.session(Map.of("spark.faro.joinFilter.maxWait", "0s"));
    for (int round = 0; round < 3; round++) {
      assertThatThrownBy(() -> session.range(1).selectExpr("raise_error('no')").collectAsList())
          .hasMessageContaining("no");
      Query query = new Query(join(session));
      assertThat(query.rowsVia(HookedBackend.LOCAL)).hasSize(MATCHES);
      assertThat(query.plan().text()).contains("FaroJoinFilter");
    }
  }

  /** AQE fails with any stage that it has started, even one that it has dropped since. */
  @Test
  void aDroppedStageEndsOnlyWhenItsPlanIsFinal() throws Exception {
    CountDownLatch keys = holdKeys();
    SparkSession session = spark.session();
    Dataset<Row> query = emptyJoin(session).select("k").union(few(session));
    SparkPlan plan = query.queryExecution().executedPlan();
    Future<Long> rows = Wait.inBackground(() -> plan.execute().count());
    Wait.until("a stage to be deferred", DeferredMapStageTest::isAnyStageDeferred);
    Wait.until(
        "AQE to drop the stage",
        () -> PlanWalk.EVERYTHING.nodes(plan).noneMatch(FaroJoinFilterExec.class::isInstance));
    RuntimeFilter filter =
        FilteredStages.ofKind(
                PlanWalk.CHILDREN.nodes(filteredExchangeOf((AdaptiveSparkPlanExec) plan)),
                RuntimeFilter.class)
            .get(0);

    assertThat(filter.isLeftBehind()).isFalse();
    keys.countDown();
    assertThat(Wait.result(rows)).isEqualTo(MATCHES);
    assertThat(filter.isLeftBehind()).isTrue();
  }

  /** The JVM reports no lock of a virtual thread, just as none for this one. */
  @Test
  void aStageThatCouldNotSeeItsQueryEndDoesNotWait() {
    Dataset<Row> join = join(spark.session());
    AdaptiveSparkPlanExec plan = (AdaptiveSparkPlanExec) join.queryExecution().executedPlan();
    new NoteAdaptiveRuns().apply(plan.executedPlan());

    assertThat(new Query(join).rowsVia(HookedBackend.LOCAL)).hasSize(MATCHES);
    assertThat(plan.toString())
        .contains("not applied because its stage could not see the query end");
    assertThat(dropped(join)).isZero();
  }

  @Test
  void aCachedSideMayLoseItsExchangeWhileItsFilterIsAwaited() throws Exception {
    CountDownLatch keys = holdKeys();
    SparkSession session = spark.session();
    Dataset<Row> cached = large(session).repartition(functions.col("k")).cache();
    Dataset<Row> join = cached.selectExpr("k", "v + 1 w").join(few(session), "k");
    AdaptiveSparkPlanExec plan = (AdaptiveSparkPlanExec) join.queryExecution().executedPlan();
    assertThat(plan.executedPlan().toString()).contains("FaroJoinFilter");
    Future<Integer> rows = Wait.inBackground(() -> join.collectAsList().size());
    try (LoggedWarnings warnings = new LoggedWarnings()) {
      Wait.until(
          "AQE to drop the exchange", () -> rows.isDone() || FinalPlan.of(plan).shuffles() == 1);
      keys.countDown();
      assertThat(Wait.result(rows)).isEqualTo(MATCHES);
      assertThat(warnings.messages()).isEmpty();
    }
    new Query(join).assertCarriedBy(HookedBackend.LOCAL);
  }

  @Test
  void aStageWaitsNoLongerThanItsSettingAndSaysSo() throws Exception {
    CountDownLatch keys = holdKeys();
    Hooks.at(
        Point.SINK_OPENED,
        call -> {
          if (call.task().numPartitions() == 2) {
            keys.countDown();
          }
        });
    Dataset<Row> join = join(spark.session(Map.of("spark.faro.joinFilter.maxWait", "10ms")));
    try (LoggedWarnings lines = new LoggedWarnings(Level.INFO)) {
      assertThat(new Query(join).rowsVia(HookedBackend.LOCAL)).hasSize(MATCHES);
      assertThat(lines.messages())
          .filteredOn(line -> line.contains("abandoned"))
          .singleElement()
          .asString()
          .startsWith("FaroJoinFilter was abandoned because its keys took too long.")
          .contains("spark.faro.joinFilter.maxWait");
    }
    assertThat(new Query(join).plan().text())
        .contains("not applied because its keys took too long");
    assertThat(dropped(join)).isZero();
  }

  private static FaroExchangeExec filteredExchangeOf(AdaptiveSparkPlanExec plan) {
    return Scala.list(plan.context().stageCache().values()).stream()
        .filter(stage -> stage.plan().exists(FaroJoinFilterExec.class::isInstance))
        .map(stage -> (FaroExchangeExec) stage.plan())
        .findFirst()
        .orElseThrow();
  }

  private static CountDownLatch holdKeys() {
    CountDownLatch keys = new CountDownLatch(1);
    Hooks.at(
        Point.DRAINING,
        call -> {
          if (call.task().numPartitions() == 1) {
            Wait.on(keys);
          }
        });
    return keys;
  }

  private static Dataset<Row> large(SparkSession session) {
    return session.range(0, 20_000, 1, 2).selectExpr("id k", "id % 7 v");
  }

  private static Dataset<Row> few(SparkSession session) {
    return session
        .range(0, 10_000, 1, 1)
        .where("id % 100 = 1")
        .repartition(3, functions.col("id"))
        .selectExpr("id k");
  }

  private static Dataset<Row> join(SparkSession session) {
    return large(session).join(few(session), "k");
  }

  /** AQE drops the filtered stage as soon as it finds the third table empty. */
  private static Dataset<Row> emptyJoin(SparkSession session) {
    Dataset<Row> none = session.range(0, 9, 1, 2).where("id * id = 2").selectExpr("id + 1 j");
    return join(session).withColumn("j", functions.expr("k + 1")).join(none, "j");
  }

  private static long dropped(Dataset<Row> query) {
    return PlanMetrics.sum(query, FaroJoinFilterExec.class, "rows");
  }

  static boolean isAnyStageDeferred() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().startsWith("faro-deferred"));
  }
}
