package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.exchange.ExchangeMetrics;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.Gate;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.Wait;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The stand-in stores pushes and does not acknowledge them. */
@Timeout(180)
@NeedsCelebornClasses
class StalledWorkerTest {
  private static final String BACKEND = HookedBackend.CELEBORN;
  private static final int BUDGET = 256 << 10;
  private static final int ROWS = 30_000;

  @AfterEach
  void clearHooks() {
    Hooks.clear();
  }

  @Test
  void theTaskWaitsWithinItsBudget() throws Exception {
    try (StandInCluster cluster = StandInCluster.start(1);
        TestSpark spark = start(cluster, "600s")) {
      AtomicLong handedOver = new AtomicLong();
      AtomicReference<Thread> task = new AtomicReference<>();
      Hooks.at(
          Point.WRITING,
          call -> {
            handedOver.addAndGet(call.frame().remaining());
            task.set(Thread.currentThread());
          });
      Gate gate = cluster.faults().acknowledgements();
      gate.hold();
      long waitedBefore = Runtimes.executor().counters().backpressureNanos().getCount();
      Query query = Query.shuffle(Query.session(spark, BACKEND), ROWS, 1, 4);
      Future<List<String>> rows = Wait.inBackground(() -> query.rowsVia(BACKEND));

      gate.awaitHeld(1);
      Wait.until(
          "the client to wait for acknowledgements",
          () ->
              Thread.getAllStackTraces().values().stream()
                  .anyMatch(stack -> isIn(stack, "limitZeroInFlight")));
      Wait.until(
          "the task to wait for the client",
          () -> isIn(task.get().getStackTrace(), "awaitRunning"));

      assertThat(gate.heldBytes()).isLessThanOrEqualTo(BUDGET);
      assertThat(handedOver.get()).isLessThanOrEqualTo(BUDGET);
      assertThat(Runtimes.executor().counters().bytesInFlight().getCount())
          .isBetween(1L, handedOver.get());
      gate.release();
      assertThat(Wait.result(rows)).hasSize(ROWS);
      assertThat(Runtimes.executor().counters().bytesInFlight().getCount()).isZero();
      assertThat(Runtimes.executor().counters().backpressureNanos().getCount())
          .isGreaterThan(waitedBefore);
      assertThat(handedOver.get()).isGreaterThan(4L * BUDGET);
      assertThat(new ExchangeMetrics(query.exchange().metrics()).backpressureTime().value())
          .isPositive();
    }
  }

  @Test
  void aDrainThatTimesOutFailsTheTaskAndCommitsNothing() {
    try (StandInCluster cluster = StandInCluster.start(1);
        TestSpark spark = start(cluster, "300ms")) {
      List<String> calls = new CopyOnWriteArrayList<>();
      Hooks.beforeClientCall(calls::add);
      cluster.faults().acknowledgements().hold();
      Query query = Query.shuffle(Query.session(spark, BACKEND), 100, 1, 2);

      assertThatThrownBy(query.data()::collect)
          .hasMessageContaining(
              "did not acknowledge pushed data within spark.celeborn.client.push.limit.inFlight.timeout");

      assertThat(calls).contains("drain", "release").doesNotContain("commit");
    }
  }

  private static TestSpark start(StandInCluster cluster, String drainTimeout) {
    return TestSpark.start(
        cluster.sparkSettings(),
        Map.of(
            "spark.celeborn.client.push.timeout",
            "600s",
            "spark.celeborn.client.push.limit.inFlight.timeout",
            drainTimeout,
            "spark.faro.compression.codec",
            "lz4",
            "spark.faro.write.maxBytesInFlight",
            Integer.toString(BUDGET),
            "spark.faro.frame.maxSize",
            "8k"));
  }

  private static boolean isIn(StackTraceElement[] stack, String method) {
    return Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals(method));
  }
}
