package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.backend.celeborn.CelebornApi;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.celeborn.Damage;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Recovery;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Stored data that has changed is found out, and written again once. */
class DamagedDataTest extends FaultSuite {
  private static final String CELEBORN = "celeborn";
  private static final int ROWS = 3000;

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(),
        Map.of("spark.master", "local[4]", "spark.faro.frame.maxSize", "8k"));
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedCelebornFileRerunsItsShuffleAlone(Damage damage) {
    Query bystander = Query.shuffle(session(CELEBORN), ROWS, 2, 2);
    bystander.assertExact(CELEBORN, ROWS);
    Query query = Query.shuffle(session(CELEBORN), ROWS, 3, 4);
    query.assertExact(CELEBORN, ROWS);
    int lost = query.generation();

    CelebornCluster.shared().damage(spark.serviceAppPrefix(), lost, damage);

    query.assertExact(CELEBORN, ROWS);
    bystander.assertExact(CELEBORN, ROWS);
    Recovery.assertOneRerun(query, log, lost);
    assertThat(log.runsOf(bystander.shuffleId())).isEqualTo(1);
  }

  @Test
  void anAdaptivePlanRecoversToo() {
    Query query = Query.shuffle(spark.session(), ROWS, 3, 4);
    query.assertExact(CELEBORN, ROWS);
    int lost = query.generation();

    CelebornCluster.shared().damage(spark.serviceAppPrefix(), lost, Damage.FLIP_BATCH_HEADER_BIT);

    query.assertExact(CELEBORN, ROWS);
    Recovery.assertOneRerun(query, log, lost);
  }

  /** Each of these is a sound batch to Celeborn, under an id of its own. */
  enum Mishap {
    CUT,
    MISSING,
    REPEATED
  }

  @ParameterizedTest
  @EnumSource
  void aBadFrameRerunsTheStageOnceThoughEveryReducerReportsIt(Mishap mishap) {
    AtomicInteger lost = new AtomicInteger();
    Set<Integer> spoiled = ConcurrentHashMap.newKeySet();
    Hooks.at(
        Point.WRITING,
        call -> {
          if (call.is(1, 0) && spoiled.add(call.partition())) {
            lost.set(call.generation().id());
            ByteBuffer frame = call.frame();
            switch (mishap) {
              case CUT -> frame.limit(frame.limit() - 7);
              case MISSING -> frame.limit(frame.position());
              case REPEATED -> {
                call.sink().write(call.partition(), frame.duplicate());
                call.sink().drain();
              }
            }
          }
        });
    CountDownLatch allReading = new CountDownLatch(4);
    Set<Long> reducers = ConcurrentHashMap.newKeySet();
    Hooks.at(
        Point.OPENING_SOURCE,
        call -> {
          reducers.add(call.task().taskAttemptId());
          allReading.countDown();
          Wait.on(allReading);
        });
    Query query = Query.shuffle(session(HookedBackend.CELEBORN), ROWS, 3, 4);

    query.assertExact(HookedBackend.CELEBORN, ROWS);

    reducers.forEach(log::awaitEnd);
    assertThat(log.fetchFailures()).hasSize(4);
    Recovery.assertOneRerun(query, log, lost.get());
  }

  /** Celeborn's client reads an id that it has forgotten as empty. */
  @Test
  void anExpiredShuffleIsWrittenAgain() {
    Query query = Query.shuffle(session(CELEBORN), ROWS, 3, 4);
    query.assertExact(CELEBORN, ROWS);
    int lost = query.generation();

    Runtimes.backendDriver(CELEBORN).remove(lost);
    Wait.until(
        "the shuffle to expire",
        () -> !CelebornCluster.shared().storedShuffles(spark.serviceAppPrefix()).contains(lost));
    Runtimes.commits(CELEBORN).backend().forget(lost);

    query.assertExact(CELEBORN, ROWS);
    Recovery.assertOneRerun(query, log, lost);
  }

  /** The client then drops pushes, and still lets the map commit. */
  @Test
  void aShuffleThatEndsUnderARunningMapIsWrittenAgain() {
    AtomicInteger lost = new AtomicInteger();
    Query query = Query.shuffle(session(HookedBackend.CELEBORN), ROWS, 2, 2);
    Hooks.at(
        Point.SINK_OPENED,
        call -> {
          if (call.is(1, 0)) {
            lost.set(call.generation().id());
            log.awaitAnySuccessIn(call.task().stageId());
            Object driver = Runtimes.backendDriver(HookedBackend.CELEBORN);
            ((CelebornApi.Lifecycle) Fields.read(driver, "real", "lifecycle"))
                .unregister(lost.get(), false);
          }
        });

    query.assertExact(HookedBackend.CELEBORN, ROWS);

    Recovery.assertOneRerun(query, log, lost.get());
  }

  @ParameterizedTest
  @EnumSource(names = {"FLIP_PAYLOAD_BIT", "TRUNCATE", "DELETE"})
  void aDamagedLocalFileIsWrittenAgain(Damage damage) throws IOException {
    Query query = Query.shuffle(session("local"), ROWS, 3, 4);
    query.assertExact("local", ROWS);
    File data =
        LocalFiles.of(spark, query.shuffleId()).stream()
            .filter(file -> file.getName().endsWith(".data"))
            .findFirst()
            .orElseThrow();

    byte[] bytes = Files.readAllBytes(data.toPath());
    if (damage == Damage.DELETE) {
      Files.delete(data.toPath());
    } else if (damage == Damage.TRUNCATE) {
      Files.write(data.toPath(), Arrays.copyOf(bytes, bytes.length / 2));
    } else {
      bytes[bytes.length / 3] ^= 1;
      Files.write(data.toPath(), bytes);
    }

    query.assertExact("local", ROWS);
    assertThat(log.fetchFailures()).isNotEmpty();
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  @Test
  void anEmptyShuffleIsNotMistakenForALostOne() {
    for (String backend : List.of("local", CELEBORN)) {
      Query query =
          new Query(
              session(backend)
                  .sql(
                      "SELECT /*+ REPARTITION(3, id) */ id FROM range(0, 10, 1, 2) WHERE id * id < 0"));
      assertThat(query.rowsVia(backend)).isEmpty();
      assertThat(query.statuses()).hasSize(2);
    }
    assertThat(log.failures()).isEmpty();
  }
}
