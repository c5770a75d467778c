package dev.faro.pipelined;

import static dev.faro.pipelined.Pipelines.count;
import static dev.faro.pipelined.Pipelines.produce;
import static dev.faro.pipelined.Pipelines.shuffle;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Wait;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.StreamingShuffleOutputTrackerMaster;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Product2;
import scala.Tuple2;

@Tag("real-time")
class PipelinedShuffleTest extends FaultSuite {
  private static final AtomicInteger PRODUCED = new AtomicInteger();
  private static final AtomicInteger CONSUMED = new AtomicInteger();
  private static final AtomicLong TASK = new AtomicLong();
  private static final AtomicReference<Thread> THREAD = new AtomicReference<>();
  private static volatile CountDownLatch gate;

  @Override
  protected TestSpark start() {
    return TestSpark.start(Map.of("spark.master", "local[8,4]"));
  }

  @BeforeEach
  void reset() {
    PRODUCED.set(0);
    CONSUMED.set(0);
    TASK.set(-1);
    THREAD.set(null);
    gate = new CountDownLatch(1);
  }

  @AfterEach
  void holdsNothing() {
    gate.countDown();
    Probe.awaitIdle();
  }

  @Test
  void rowsOfUnknownSchemaTravelAsSlots() {
    Dataset<Row> query =
        spark
            .session(Map.of("spark.faro.enabled", "false", "spark.sql.adaptive.enabled", "false"))
            .sql(
                """
                SELECT /*+ REPARTITION(3, id) */ id, if(id % 3 = 0, NULL, repeat('x', int(id % 40))),
                  array(id / 2, NULL), cast(id AS DECIMAL(30, 2)) AS wide FROM range(0, 50000, 1, 2)
                """);
    ShuffleExchangeExec blocking = (ShuffleExchangeExec) query.queryExecution().executedPlan();
    SparkSession.setActiveSession(spark.session());
    ShuffleExchangeExec pipelined = Pipelines.pipelined(blocking);

    assertThat(Rows.bytesByPartition(pipelined.execute()))
        .isEqualTo(Rows.bytesByPartition(blocking.execute()));
    assertThat(Probe.carrier(pipelined.shuffleDependency())).isEqualTo("UntypedRowLayout");
  }

  @Test
  void largeRecordsComeWholeAndInOrder() {
    Pipelines.assertLargeRecordsKeepTheirOrder(spark.context());
  }

  @Test
  void eachRecordLeavesWhileTheInputBlocks() {
    // Bursts of one, two and a thousand. The next starts only when all before it have arrived.
    JavaRDD<Product2<Integer, Integer>> records =
        produce(
            spark.context(),
            1,
            producer ->
                IntStream.range(0, 1005)
                    .peek(
                        n -> {
                          if (List.of(1, 3, 4, 1004).contains(n)) {
                            Wait.until("the earlier records", () -> CONSUMED.get() == n);
                          }
                        })
                    .<Product2<Integer, Integer>>mapToObj(n -> new Tuple2<>(n, n))
                    .iterator());
    shuffle(records, 2).foreach(record -> CONSUMED.incrementAndGet());
    assertThat(CONSUMED).hasValue(1005);
  }

  @Test
  void aConsumerThatHasNotStartedHoldsItsProducerBack() throws Exception {
    JavaRDD<Product2<Integer, byte[]>> kilobytes =
        produce(spark.context(), 1, producer -> noise(50_000));
    Future<Long> job =
        Wait.inBackground(
            () -> shuffle(kilobytes, 1).mapPartitions(PipelinedShuffleTest::afterGate).count());
    Wait.until("the producer to wait", () -> isIn(THREAD.get(), "awaitRelease"));
    // The budget and one batch, of a megabyte each.
    assertThat(PRODUCED.get()).isBetween(500, 2200);
    gate.countDown();
    assertThat(Wait.result(job)).isEqualTo(50_000);
  }

  @Test
  void aProducerMayStartLate() throws Exception {
    JavaRDD<Product2<Integer, Integer>> records =
        produce(spark.context(), 2, producer -> count(100))
            .mapPartitions(input -> TaskContext.getPartitionId() == 1 ? afterGate(input) : input);
    Future<Long> job =
        Wait.inBackground(
            () -> shuffle(records, 2).map(record -> CONSUMED.incrementAndGet()).count());
    Wait.until("the first producer's records", () -> CONSUMED.get() == 100);
    gate.countDown();
    assertThat(Wait.result(job)).isEqualTo(200);
  }

  @Test
  void shufflesMayBeChainedAndJoined() {
    JavaRDD<Product2<Integer, Integer>> left =
        shuffle(produce(spark.context(), 1, p -> count(3000)), 2);
    JavaRDD<Product2<Integer, Integer>> right =
        shuffle(produce(spark.context(), 1, p -> count(2000)), 1);
    assertThat(shuffle(left.union(right), 2).map(Product2::_2).reduce(Integer::sum))
        .isEqualTo(2999 * 1500 + 1999 * 1000);
  }

  @Test
  void aConsumerMayStopEarly() {
    JavaRDD<Product2<Integer, byte[]>> records = produce(spark.context(), 2, p -> noise(10_000));
    assertThat(
            shuffle(records, 2).mapPartitions(all -> List.of(all.next()._1()).iterator()).collect())
        .containsExactly(0, 1);
    assertThat(log.failures()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFailedMemberEndsTheGroupWithItsError(boolean producerFails) {
    JavaRDD<Product2<Integer, byte[]>> endless =
        produce(spark.context(), 2, producer -> noise(Integer.MAX_VALUE))
            .map(record -> failIf(producerFails, record));
    assertThatThrownBy(
            () -> shuffle(endless, 2).map(record -> failIf(!producerFails, record)).count())
        .hasMessageContaining("staged failure");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKilledMemberEndsTheGroup(boolean producerIsKilled) {
    JavaRDD<Product2<Integer, byte[]>> endless =
        produce(spark.context(), 2, producer -> noise(Integer.MAX_VALUE))
            .map(record -> noteIf(producerIsKilled, record));
    Future<Long> job =
        Wait.inBackground(
            () -> shuffle(endless, 2).map(record -> noteIf(!producerIsKilled, record)).count());
    Wait.until("the victim to run", () -> TASK.get() >= 0);
    spark.context().killTaskAttempt(TASK.get(), false, "staged kill");
    assertThatThrownBy(() -> Wait.result(job)).hasMessageContaining("Job aborted");
  }

  @Test
  void sparkStillRefusesAGroupThatDoesNotFit() {
    assertThatThrownBy(() -> shuffle(produce(spark.context(), 5, p -> count(1)), 4).count())
        .hasMessageContaining("CONCURRENT_SCHEDULER_INSUFFICIENT_SLOT");
  }

  @Test
  void aThousandShufflesLeaveWhatTenDid() {
    Pipelines.runSmall(spark.context(), 10);
    List<Object> early = leftovers();
    Pipelines.runSmall(spark.context(), 990);
    assertThat(leftovers()).isEqualTo(early);
  }

  private List<Object> leftovers() {
    var tracker =
        (StreamingShuffleOutputTrackerMaster)
            spark.context().env().streamingShuffleOutputTracker().get();
    Wait.until(
        "Spark to drop the shuffles",
        () -> {
          System.gc();
          return tracker.numShufflesWithTaskLocations() == 0;
        });
    return List.of(
        Probe.awaitIdle(),
        spark.executionMemoryUsed(),
        Thread.getAllStackTraces().keySet().stream()
            .filter(t -> t.getName().startsWith("faro-pipelined"))
            .count());
  }

  private static Iterator<Product2<Integer, byte[]>> noise(int kilobytes) {
    Random random = new Random(TaskContext.getPartitionId());
    THREAD.set(Thread.currentThread());
    return IntStream.range(0, kilobytes)
        .<Product2<Integer, byte[]>>mapToObj(
            n -> {
              byte[] bytes = new byte[1000];
              random.nextBytes(bytes);
              PRODUCED.incrementAndGet();
              return new Tuple2<>(n, bytes);
            })
        .iterator();
  }

  private static <T> Iterator<T> afterGate(Iterator<T> records) throws InterruptedException {
    Wait.on(gate);
    return records;
  }

  private static <T> T failIf(boolean fails, T record) {
    if (fails && TaskContext.getPartitionId() == 0 && CONSUMED.incrementAndGet() == 5000) {
      throw new IllegalStateException("staged failure");
    }
    return record;
  }

  private static <T> T noteIf(boolean victim, T record) {
    if (victim) {
      TASK.compareAndSet(-1, TaskContext.get().taskAttemptId());
    }
    return record;
  }

  private static boolean isIn(Thread thread, String method) {
    return thread != null
        && Stream.of(thread.getStackTrace())
            .anyMatch(frame -> frame.getMethodName().equals(method));
  }
}
