package dev.faro.backend.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.delivery.GenerationAddress;
import dev.faro.testing.Shuffles;
import dev.faro.testing.TestSpark;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import dev.faro.testing.s3.S3Proxy;
import dev.faro.testing.s3.S3Proxy.Treatment;
import dev.faro.testing.s3.S3Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A store that is slow, throttles or drops connections has lost nothing. */
@S3Server.Needed
@Tag("s3")
class S3FaultsTest extends FaultSuite {
  private static final String BACKEND = "storage";
  private static final int ROWS = 5000;

  private S3Proxy proxy;

  @Override
  protected TestSpark start() {
    try {
      proxy = new S3Proxy(S3Server.shared().port());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String s3a = "spark.hadoop.fs.s3a.";
    return TestSpark.start(
        S3Server.shared().sparkSettings(proxy.port()),
        Map.of(
            "spark.master",
            "local[2,2]",
            "spark.faro.storage.merge",
            "always",
            // The connector gives up at once, so that it is Faro that has to go on.
            s3a + "attempts.maximum",
            "0",
            s3a + "retry.limit",
            "0",
            s3a + "retry.throttle.limit",
            "0"));
  }

  @AfterEach
  void healTheNetwork() {
    proxy.passAll();
  }

  @ParameterizedTest
  @EnumSource(names = {"THROTTLE", "CUT"})
  void eachRequestFailsTwiceAndNoTaskDoes(Treatment fault) {
    Map<String, Integer> tries = new ConcurrentHashMap<>();
    proxy.treat(
        request ->
            request.path().matches(".*/(map|merged)-.*")
                    && tries.merge(request.method() + request.path(), 1, Integer::sum) <= 2
                ? fault
                : Treatment.PASS);

    Query.shuffle(session(BACKEND), ROWS, 3, 4).assertExact(BACKEND, ROWS);

    assertThat(tries).anySatisfy((request, count) -> assertThat(request).matches("GET.*merged-.*"));
    assertThat(log.failures()).isEmpty();
  }

  @Test
  void aBucketIsNotAskedForFolders() {
    List<String> paths = new CopyOnWriteArrayList<>();
    proxy.treat(
        request -> {
          paths.add(request.path());
          return Treatment.PASS;
        });
    Query query = Query.shuffle(session(BACKEND), ROWS, 3, 4);

    query.assertExact(BACKEND, ROWS);

    String folder = ".*/" + GenerationAddress.idOf(query.statuses().get(0).location());
    assertThat(paths)
        .anyMatch(path -> path.matches(folder + "/map-.*"))
        .noneMatch(path -> path.matches(folder + "/?"));
  }

  @Test
  void aReadThatStallsIsMadeAgain() {
    CountDownLatch queryEnded = new CountDownLatch(1);
    AtomicBoolean first = new AtomicBoolean(true);
    proxy.treat(
        request -> {
          if (request.reads("/merged-") && first.getAndSet(false)) {
            queryEnded.await();
          }
          return Treatment.PASS;
        });

    Query.shuffle(session(BACKEND), ROWS, 3, 4).assertExact(BACKEND, ROWS);

    queryEnded.countDown();
    assertThat(first).isFalse();
    assertThat(log.failures()).isEmpty();
  }

  @Test
  void aKilledCompactionCostsItsTaskAndLeavesNoObject() {
    AtomicReference<String> victim = new AtomicReference<>();
    proxy.treat(
        request -> {
          if (request.writes("/merged-")
              && victim.compareAndSet(null, request.path().replaceAll(".*/", ""))) {
            long task = Long.parseLong(victim.get().split("-", -1)[1]);
            spark.context().killTaskAttempt(task, false, "staged");
            log.awaitEnd(task);
          }
          return Treatment.PASS;
        });
    Query query = Query.shuffle(session(BACKEND), ROWS, 3, 4);

    query.assertExact(BACKEND, ROWS);

    assertThat(log.failures()).singleElement().asString().contains("staged");
    assertThat(log.runsOf(query.shuffleId())).isOne();
    Shuffles.cleanAll(spark.context());
    Wait.until(
        "the compacted object to go",
        () ->
            S3Server.shared().objects().stream()
                .noneMatch(object -> object.getPath().getName().equals(victim.get())));
  }
}
