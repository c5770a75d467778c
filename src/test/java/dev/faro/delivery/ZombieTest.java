package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Rows;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.Call;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The middle stage of a query fails in task 1 while its task 0 is held. Spark does not kill task 0,
 * which so runs on beside the stage's next attempt.
 */
class ZombieTest extends FaultSuite {
  private static final String BACKEND = HookedBackend.CELEBORN;

  private Query query;
  private List<String> expected;
  private int input;
  private int output;
  private CountDownLatch wake;
  private CompletableFuture<Call> zombie;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(),
        Map.of("spark.master", "local[4,4]", "spark.sql.shuffle.partitions", "2"));
  }

  @BeforeEach
  void plan() {
    String sql =
        "SELECT k % 13, sum(s) FROM (SELECT id % 100 AS k, max(id) AS s FROM range(0, 1000, 1, 2) GROUP BY 1) GROUP BY 1";
    expected = Rows.sorted(spark.stockSession().sql(sql));
    query = new Query(session(BACKEND).sql(sql));
    output = query.shuffleId();
    input = query.exchanges().get(1).shuffleDependency().shuffleId();
    wake = new CountDownLatch(1);
    zombie = new CompletableFuture<>();
  }

  @Test
  void aZombieThatEndsBeforeTheNextAttemptKeepsItsGeneration() throws Exception {
    holdZombieAt(Point.DRAINED);
    Hooks.at(
        Point.SINK_OPENED,
        call -> {
          if (call.generation().shuffleId() == input && call.is(0, 1)) {
            endZombie();
          }
        });

    assertThat(query.rowsVia(BACKEND)).isEqualTo(expected);
    assertThat(query.generation()).isEqualTo(zombie.get().generation().id());
    assertThat(query.statuses().get(0).mapId()).isEqualTo(zombie.get().task().taskAttemptId());
    assertThat(log.failures()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"DRAINING", "DRAINED"})
  void aZombieCannotClaimInANewGeneration(Point heldAt) throws Exception {
    holdZombieAt(heldAt);
    Hooks.at(
        Point.SINK_OPENED,
        call -> {
          if (call.generation().shuffleId() == output && call.is(0, 1)) {
            endZombie();
          }
        });

    assertThat(query.rowsVia(BACKEND)).isEqualTo(expected);
    assertThat(query.generation()).isGreaterThan(zombie.get().generation().id());
    assertThat(log.failures()).hasSize(2);
    assertThat(log.fetchFailures()).hasSize(1);
    assertThat(log.runsOf(output)).isEqualTo(2);
  }

  @Test
  void aZombiesLateStatusIsFoundOutAndReplaced() throws Exception {
    holdZombieAt(Point.COMMITTED);
    AtomicInteger newGeneration = new AtomicInteger();
    Hooks.at(
        Point.DRAINED,
        call -> {
          if (call.generation().shuffleId() == output && call.is(1, 1)) {
            newGeneration.set(call.generation().id());
            Wait.until("the new attempt's map 0", () -> query.statuses().size() == 1);
            endZombie();
          }
        });

    assertThat(query.rowsVia(BACKEND)).isEqualTo(expected);
    assertThat(log.fetchFailures())
        .anyMatch(message -> message.contains("more than one generation"));
    assertThat(query.generation())
        .isEqualTo(newGeneration.get())
        .isGreaterThan(zombie.get().generation().id());
    assertThat(log.runsOf(output)).isEqualTo(3);
  }

  private void holdZombieAt(Point point) {
    Hooks.at(
        point,
        call -> {
          if (call.generation().shuffleId() == output && call.is(0, 0)) {
            zombie.complete(call);
            Wait.on(wake);
          }
        });
    Hooks.at(
        Point.OPENING_SOURCE,
        call -> {
          if (call.generation().shuffleId() == input && call.is(1, 0)) {
            Wait.result(zombie);
            throw call.lostInput();
          }
        });
  }

  private void endZombie() throws Exception {
    wake.countDown();
    log.awaitEnd(zombie.get().task().taskAttemptId());
  }
}
