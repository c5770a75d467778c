package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Lines;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornCluster;
import dev.faro.testing.faults.FaultSuite;
import dev.faro.testing.faults.Query;
import dev.faro.testing.faults.Wait;
import java.util.Map;
import org.apache.spark.MapOutputTrackerMaster;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark may clean a shuffle that is still in use. */
@Tag("every-line")
class CleanUpTest extends FaultSuite {
  private static final int ROWS = 1000;

  /** On Spark 4 the shuffle service is asked to delete files. A local master needs none to run. */
  @Override
  protected TestSpark start() {
    return TestSpark.start(
        CelebornCluster.shared().sparkSettings(),
        Map.of("spark.shuffle.service.enabled", Boolean.toString(Lines.atLeast("4.0"))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"local", "flight", "celeborn"})
  void aCleanedShuffleIsComputedAgain(String backend) {
    Query query = Query.shuffle(session(backend), ROWS, 3, 4);

    for (int run = 1; run <= 3; run++) {
      query.assertExact(backend, ROWS);
      assertThat(log.runsOf(query.shuffleId())).isEqualTo(run);
      clean(query);
    }

    assertThat(log.failures()).isEmpty();
  }

  @Test
  void cleaningAsksNoShuffleServiceForOutputInCeleborn() {
    Query query = Query.shuffle(session("celeborn"), ROWS, 2, 2);
    query.assertExact("celeborn", ROWS);
    int generation = query.generation();

    // This throws if any part of the removal does.
    spark.context().env().blockManager().master().removeShuffle(query.shuffleId(), true);

    Wait.until(
        "its data to go",
        () ->
            !CelebornCluster.shared()
                .storedShuffles(spark.serviceAppPrefix())
                .contains(generation));
  }

  private void clean(Query query) {
    spark.context().cleaner().get().doCleanupShuffle(query.shuffleId(), true);
    var tracker = (MapOutputTrackerMaster) spark.context().env().mapOutputTracker();
    assertThat(tracker.containsShuffle(query.shuffleId())).isFalse();
  }
}
