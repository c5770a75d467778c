package dev.faro.delivery.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The driver between a service and its tasks. */
class CoordinatorTest extends FaultSuite {
  private static final String BACKEND = HookedBackend.CELEBORN;
  private static final int ROWS = 100;

  /** More than the endpoint has threads. */
  private static final int WAITING_MAPS = 10;

  private final CountDownLatch never = new CountDownLatch(1);

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(), Map.of("spark.master", "local[12]"));
  }

  @Test
  void mapsThatWaitForTheirServiceStallNoOtherShuffle() throws Exception {
    CountDownLatch answered = new CountDownLatch(1);
    holdGenerationsOfWaitingMaps(answered);
    Future<?> slow = startWaitingMaps();

    Query.shuffle(session(BACKEND), ROWS, 2, 2).assertExact(BACKEND, ROWS);

    assertThat(slow).isNotDone();
    answered.countDown();
    Wait.result(slow);
    assertThat(log.failures()).isEmpty();
  }

  @Test
  void mapsThatWaitForTheirServiceCanBeCancelled() {
    holdGenerationsOfWaitingMaps(never);
    Future<?> slow = startWaitingMaps();

    spark.context().cancelAllJobs();

    assertThatThrownBy(() -> Wait.result(slow)).hasMessageContaining("cancel");
    Wait.until("the maps to end", () -> log.failures().size() == WAITING_MAPS);
  }

  @Test
  void aServicesDemandCancelsTheStageWithItsReason() {
    Hooks.at(
        Point.DRAINING,
        call -> {
          HookedBackend.demandStop(call.generation().id(), "the quota is used up");
          Wait.until("the kill", call.task()::isInterrupted);
        });

    assertThatThrownBy(Query.shuffle(session(BACKEND), ROWS, 1, 2).data()::collect)
        .hasMessageContaining("the quota is used up");
    Wait.until("the map to end", () -> !log.failures().isEmpty());
    assertThat(log.failures()).singleElement().asString().contains("TaskKilled");
  }

  private static void holdGenerationsOfWaitingMaps(CountDownLatch answered) {
    Hooks.at(
        Point.REGISTERING,
        call -> {
          if (call.generation().maps() == WAITING_MAPS) {
            answered.await();
          }
        });
  }

  private Future<?> startWaitingMaps() {
    Query query = Query.shuffle(session(BACKEND), ROWS, WAITING_MAPS, 2);
    Future<?> answer =
        Wait.inBackground(
            () -> {
              query.assertExact(BACKEND, ROWS);
              return true;
            });
    Wait.until("every map to ask", () -> waitingMaps() == WAITING_MAPS);
    return answer;
  }

  private static long waitingMaps() {
    return Thread.getAllStackTraces().values().stream()
        .filter(
            stack ->
                Stream.of(stack)
                    .anyMatch(
                        frame -> frame.getClassName().equals(CoordinatorClient.class.getName())))
        .count();
  }
}
