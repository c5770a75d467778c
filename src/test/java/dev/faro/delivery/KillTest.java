package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.backend.celeborn.HookedClient;
import dev.faro.shim.Scala;
import dev.faro.spi.BackendExecutor;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.Gate;
import dev.faro.testing.celeborn.NeedsCelebornClasses;
import dev.faro.testing.celeborn.StandInCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Fields;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.LocalFiles;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Runtimes;
import dev.faro.testing.faults.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.TaskKilled;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A killed task ends while the stand-in still holds what it was waiting for. */
@NeedsCelebornClasses
class KillTest extends FaultSuite {
  private static final String BACKEND = HookedBackend.CELEBORN;

  private StandInCluster cluster;

  @Override
  protected TestSpark start() {
    cluster = StandInCluster.start(2);
    return TestSpark.start(
        cluster.sparkSettings(),
        Map.of(
            "spark.celeborn.client.push.timeout", "600s",
            "spark.celeborn.client.fetch.timeout", "600s",
            "spark.faro.write.maxBytesInFlight", "64k",
            "spark.faro.frame.maxSize", "4k",
            // Or Spark would end this JVM on an OutOfMemoryError.
            "spark.executor.killOnFatalError.depth", "0"));
  }

  @Override
  protected void stopCluster() {
    cluster.close();
  }

  @AfterEach
  void releaseGates() {
    cluster.faults().reset();
  }

  @ParameterizedTest(name = "in {0}, interrupt {2}")
  @CsvSource({
    "WRITING, 5000, true",
    "WRITING, 5000, false",
    "DRAINING, 10, true",
    "DRAINING, 10, false"
  })
  void aKillEndsATaskThatWaitsForAcknowledgements(Point waitsIn, int rows, boolean interrupt)
      throws Exception {
    Map<Long, Point> reached = new ConcurrentHashMap<>();
    for (Point point : List.of(Point.WRITING, Point.DRAINING, Point.DRAINED, Point.CLAIMED)) {
      Hooks.at(point, call -> reached.put(call.task().taskAttemptId(), point));
    }
    Gate gate = cluster.faults().acknowledgements();
    gate.hold();
    CompletableFuture<Long> victim = firstTaskAt(Point.SINK_OPENED);
    Query query = Query.shuffle(session(BACKEND), rows, 1, 2);
    Future<?> answer = startChecking(query, rows);
    gate.awaitHeld(1);

    kill(victim, interrupt);

    assertThat(reached.get(victim.get())).isEqualTo(waitsIn);
    gate.release();
    assertRecovers(answer);
    assertThat(query.statuses().get(0).mapId()).isNotEqualTo(victim.get());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKillEndsATaskThatWaitsForItsCommit(boolean interrupt) throws Exception {
    CountDownLatch committing = new CountDownLatch(1);
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    Hooks.beforeClientCall(
        method -> {
          if (method.equals("commit")) {
            committing.countDown();
            // Like the client, this ignores interrupts.
            answered.join();
          }
        });
    CompletableFuture<Long> victim = firstTaskAt(Point.SINK_OPENED);
    Future<?> answer = startChecking(Query.shuffle(session(BACKEND), 1000, 1, 2), 1000);
    try {
      Wait.on(committing);
      kill(victim, interrupt);
    } finally {
      answered.complete(true);
    }
    assertRecovers(answer);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aKillEndsATaskThatWaitsForAFetch(boolean interrupt) throws Exception {
    Gate gate = cluster.faults().fetches();
    gate.hold();
    CompletableFuture<Long> victim = firstTaskAt(Point.OPENING_SOURCE);
    Future<?> answer = startChecking(Query.shuffle(session(BACKEND), 1000, 2, 1), 1000);
    gate.awaitHeld(1);

    kill(victim, interrupt);

    gate.release();
    assertRecovers(answer);
  }

  @ParameterizedTest
  @EnumSource(names = {"WRITING", "DRAINING", "DRAINED", "OPENING_SOURCE"})
  void aKilledLocalTaskCommitsNothing(Point point) throws Exception {
    CompletableFuture<Long> victim = firstTaskAt(point);
    Hooks.at(
        point,
        call -> {
          if (call.task().taskAttemptId() == victim.get()) {
            Wait.until("the kill", call.task()::isInterrupted);
          }
        });
    Query query = Query.shuffle(session(HookedBackend.LOCAL), 1000, 1, 2);
    Future<List<String>> rows = Wait.inBackground(() -> query.rowsVia(HookedBackend.LOCAL));

    kill(victim, false);

    assertThat(Wait.result(rows)).hasSize(1000).doesNotHaveDuplicates();
    assertThat(log.failures()).hasSize(1);
    assertThat(LocalFiles.of(spark, query.shuffleId()))
        .as("one data file and its index")
        .hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "merge, true",
    "merge, false",
    "drain, true",
    "drain, false",
    "commit, true",
    "commit, false",
    "read, true",
    "read, false"
  })
  void anErrorOnABackgroundThreadReachesTheTask(String failing, boolean outOfMemory) {
    AtomicReference<String> thread = new AtomicReference<>();
    Hooks.beforeClientCall(
        method -> {
          if (method.equals(failing)) {
            thread.set(Thread.currentThread().getName());
            throw Scala.raise(
                outOfMemory ? new OutOfMemoryError("staged") : new IllegalStateException("staged"));
          }
        });
    Query query = Query.shuffle(session(BACKEND), 1000, 1, 1);

    assertThatThrownBy(query.data()::collect)
        .hasMessageContaining(
            outOfMemory ? "OutOfMemoryError: staged" : "IllegalStateException: staged");

    assertThat(thread.get()).startsWith("faro-celeborn-");
    assertThat(log.fetchFailures()).isEmpty();
    Hooks.clear();
    query.assertExact(BACKEND, 1000);
    awaitIdleClient();
  }

  private static CompletableFuture<Long> firstTaskAt(Point point) {
    CompletableFuture<Long> id = new CompletableFuture<>();
    Hooks.at(point, call -> id.complete(call.task().taskAttemptId()));
    return id;
  }

  private static Future<?> startChecking(Query query, int rows) {
    return Wait.inBackground(
        () -> {
          query.assertExact(BACKEND, rows);
          return true;
        });
  }

  private void kill(Future<Long> victim, boolean interrupt) throws Exception {
    long id = Wait.result(victim);
    assertThat(spark.context().killTaskAttempt(id, interrupt, "the test")).isTrue();
    assertThat(log.awaitEnd(id)).isInstanceOf(TaskKilled.class);
  }

  private void assertRecovers(Future<?> answer) throws Exception {
    Wait.result(answer);
    assertThat(log.failures()).singleElement().asString().contains("TaskKilled");
    awaitIdleClient();
  }

  private static void awaitIdleClient() {
    BackendExecutor executor = Runtimes.commits(BACKEND).backend();
    var threads =
        (java.util.concurrent.ThreadPoolExecutor) Fields.read(executor, "real", "threads", "pool");
    var attempts =
        (Map<?, ?>) Fields.read(HookedClient.adapterOf(executor), "client", "pushStates");
    Wait.until("the client's calls to return", () -> threads.getActiveCount() == 0);
    assertThat(attempts).isEmpty();
  }
}
