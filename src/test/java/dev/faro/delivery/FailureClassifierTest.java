package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.Scala;
import dev.faro.spi.LostGenerationException;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.HandMadeTask;
import dev.faro.testing.faults.HookedBackend;
import dev.faro.testing.faults.Hooks;
import dev.faro.testing.faults.Point;
import dev.faro.testing.faults.Query;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkEnv;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Only a failure that is about the data makes Spark compute it again. */
class FailureClassifierTest extends FaultSuite {
  private static final String BACKEND = HookedBackend.CELEBORN;
  private static final int ROWS = 1000;

  private final CelebornCluster cluster = CelebornCluster.shared();

  @Override
  protected TestSpark start() {
    return TestSpark.start(
        cluster.sparkSettings(),
        Map.of(
            "spark.master", "local[2,2]",
            "spark.celeborn.client.rpc.getReducerFileGroup.askTimeout", "100ms",
            "spark.executor.killOnFatalError.depth", "0"));
  }

  static List<Throwable> ownErrors() {
    return List.of(
        new IllegalStateException("staged"),
        new IOException("staged", new OutOfMemoryError("Direct buffer memory")),
        new IOException("staged", new InterruptedException()),
        new IOException("staged", new NoClassDefFoundError()));
  }

  @ParameterizedTest
  @MethodSource("ownErrors")
  void aReadersOwnErrorCostsOnlyItsAttempt(Throwable error) {
    failFirstRead(error);
    Query query = Query.shuffle(session(BACKEND), ROWS, 2, 1);

    query.assertExact(BACKEND, ROWS);

    assertThat(log.failures()).singleElement().asString().contains("staged");
    assertThat(log.fetchFailures()).isEmpty();
    assertThat(log.runsOf(query.shuffleId())).isOne();
  }

  @Test
  void anIoErrorOfTheClientIsLostData() {
    failFirstRead(new IOException("staged"));
    Query query = Query.shuffle(session(BACKEND), ROWS, 2, 1);

    query.assertExact(BACKEND, ROWS);

    assertThat(log.fetchFailures()).singleElement().asString().contains("staged");
    assertThat(log.runsOf(query.shuffleId())).isEqualTo(2);
  }

  @Test
  void aSlowCommitIsWaitedFor() {
    AtomicInteger sources = new AtomicInteger();
    Hooks.at(Point.CLAIMED, call -> List.of(0, 1).forEach(cluster::pauseWorker));
    Hooks.at(
        Point.OPENING_SOURCE,
        call -> {
          if (sources.incrementAndGet() == 3) {
            List.of(0, 1).forEach(cluster::resumeWorker);
          }
        });
    Query query = Query.shuffle(session(BACKEND), ROWS, 1, 1);

    try {
      query.assertExact(BACKEND, ROWS);
    } finally {
      List.of(0, 1).forEach(cluster::resumeWorker);
    }

    assertThat(sources).hasValueGreaterThanOrEqualTo(3);
    assertThat(log.failures()).isEmpty();
    assertThat(log.runsOf(query.shuffleId())).isOne();
  }

  @Test
  void anExecutorThatIsStoppingBlamesNoData() {
    FailureClassifier failures = new FailureClassifier(0, BACKEND, HandMadeTask.context());
    LostGenerationException closed = new LostGenerationException("closed", null);
    assertThat(failures.classify(closed)).isEqualTo(FailureClassifier.Kind.LOST);

    SparkEnv.get().isStopped_$eq(true);
    try {
      assertThatThrownBy(() -> failures.failWrite(closed, GenerationAddress.of(0)))
          .isSameAs(closed);
    } finally {
      SparkEnv.get().isStopped_$eq(false);
    }
  }

  private static void failFirstRead(Throwable error) {
    AtomicBoolean armed = new AtomicBoolean(true);
    Hooks.beforeClientCall(
        method -> {
          if (method.equals("read") && armed.getAndSet(false)) {
            throw Scala.raise(error);
          }
        });
  }
}
