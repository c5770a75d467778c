package dev.faro.backend.celeborn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.FaroShuffleManager;
import dev.faro.shim.Managers;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.Fault;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.SchedulerLog;
import dev.faro.testing.faults.Wait;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.serializer.KryoSerializer;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

/** With {@code spark.faro.fallback=celeborn}, no shuffle touches local disk. */
@NeedsCelebornClasses
@Timeout(300)
class FallbackTest {
  private static final Map<String, String> FALLBACK =
      Map.of("spark.faro.fallback", "celeborn", "spark.serializer", KryoSerializer.class.getName());
  private static final int ROWS = 1000;
  private static final Map<Long, Long> COUNTS = Map.of(0L, 500L, 1L, 500L);

  private final CelebornCluster cluster = CelebornCluster.shared();

  @Test
  void oneJobUsesBothKindsOfShuffle() {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings(), FALLBACK)) {
      Query query = Query.shuffle(Query.session(spark, "celeborn"), ROWS, 2, 3);
      JavaPairRDD<Long, Long> counts = countByParity(query.data().javaRDD());

      assertThat(counts.collectAsMap()).isEqualTo(COUNTS);

      query.assertCarriedBy("celeborn");
      assertThat(cluster.storedShuffles(spark.serviceAppPrefix())).hasSize(1);
      assertThat(cluster.storedShuffles(spark.context().applicationId())).hasSize(1);
      assertThat(LocalFiles.all(spark)).isEmpty();

      counts.rdd().cleanShuffleDependencies(true);
      Wait.until(
          "both shuffles to go",
          () ->
              cluster.storedShuffles(spark.context().applicationId()).isEmpty()
                  && cluster.storedShuffles(spark.serviceAppPrefix()).isEmpty());
    }
  }

  /** Spark reuses one row object here, since it takes the manager for its own. */
  @ParameterizedTest
  @ValueSource(strings = {"hash", "sort"})
  void aDeclinedExchangeKeepsEveryRowAndSaysWhereItWent(String writer) {
    Map<String, String> settings =
        Map.of(
            "spark.celeborn.client.spark.shuffle.writer", writer,
            "spark.shuffle.useOldFetchProtocol", "true",
            "spark.faro.backend", "local",
            "spark.faro.strict", "false");
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings(), FALLBACK, settings);
        LoggedWarnings warnings = new LoggedWarnings()) {
      Dataset<Row> query = Query.shuffle(spark.session(), ROWS, 2, 3).data();

      assertThat(query.collectAsList().stream().mapToLong(row -> row.getLong(0)).sorted().toArray())
          .isEqualTo(LongStream.range(0, ROWS).toArray());

      FinalPlan plan = FinalPlan.of(query.queryExecution().executedPlan());
      assertThat(plan.shuffles()).isOne();
      assertThat(plan.faroBackends()).isEmpty();
      assertThat(cluster.storedBytes(spark.context().applicationId())).isPositive();
      assertThat(LocalFiles.all(spark)).isEmpty();
      assertThat(warnings.messages())
          .singleElement()
          .asString()
          .startsWith("An exchange uses Celeborn's own shuffle manager because");
    }
  }

  @Test
  void stoppingFaroLeavesTheOtherManagersData() {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings(), FALLBACK);
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, "celeborn"), ROWS, 2, 3);
      query.assertExact("celeborn", ROWS);
      JavaPairRDD<Long, Long> counts = countByParity(query.data().javaRDD());
      assertThat(counts.collectAsMap()).isEqualTo(COUNTS);

      Runtimes.driver().close();

      Wait.until(
          "Faro's data to go", () -> cluster.storedShuffles(spark.serviceAppPrefix()).isEmpty());
      assertThat(counts.collectAsMap()).isEqualTo(COUNTS);
      assertThat(log.failures()).isEmpty();
    }
  }

  @Test
  void stoppingTheOtherManagerLeavesFarosData() throws ReflectiveOperationException {
    try (TestSpark spark = TestSpark.start(cluster.sparkSettings(), FALLBACK);
        SchedulerLog log = new SchedulerLog(spark.context())) {
      Query query = Query.shuffle(Query.session(spark, "celeborn"), ROWS, 2, 3);
      query.assertExact("celeborn", ROWS);
      assertThat(countByParity(query.data().javaRDD()).collectAsMap()).isEqualTo(COUNTS);
      String appId = spark.context().applicationId();
      assertThat(cluster.storedShuffles(appId)).isNotEmpty();

      Field fallback = FaroShuffleManager.class.getDeclaredField("celebornManager");
      fallback.setAccessible(true);
      ((ShuffleManager) fallback.get(Managers.blocking(spark.context().env()))).stop();

      Wait.until("the other's data to go", () -> cluster.storedShuffles(appId).isEmpty());
      query.assertExact("celeborn", ROWS);
      assertThat(log.failures()).isEmpty();
    }
  }

  @Test
  void anOutageFailsBothKindsRatherThanUseLocalDisk() {
    Map<String, String> lenient =
        Map.of("spark.faro.strict", "false", "spark.faro.backend.probeTimeout", "60s");
    try (StandInCluster standIn = StandInCluster.start(1);
        TestSpark spark = TestSpark.start(standIn.sparkSettings(), FALLBACK, lenient)) {
      standIn.faults().injectOnce(Fault.NO_WORKERS);
      assertThatThrownBy(() -> Rows.sorted(Query.shuffle(spark.session(), ROWS, 2, 3).data()))
          .hasStackTraceContaining("has no available worker")
          .hasStackTraceContaining("spark.faro.fallback is celeborn");

      standIn.faults().injectOnce(Fault.NO_WORKERS);
      assertThatThrownBy(
              () -> countByParity(spark.session().range(ROWS).toDF().javaRDD()).collect())
          .hasStackTraceContaining(
              "Fallback to spark built-in shuffle implementation is prohibited");

      assertThat(LocalFiles.all(spark)).isEmpty();
    }
  }

  @Test
  void javaSerializationIsRefusedBeforeAnyTask() {
    try (TestSpark spark =
        TestSpark.start(cluster.sparkSettings(), Map.of("spark.faro.fallback", "celeborn"))) {
      assertThatThrownBy(
              () -> countByParity(spark.session().range(ROWS).toDF().javaRDD()).collect())
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("JavaSerializer", "spark.serializer=");
    }
  }

  private static JavaPairRDD<Long, Long> countByParity(JavaRDD<Row> rows) {
    return rows.mapToPair(row -> new Tuple2<>(row.getLong(0) % 2, 1L)).reduceByKey(Long::sum, 2);
  }
}
