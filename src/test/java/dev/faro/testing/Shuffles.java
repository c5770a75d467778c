package dev.faro.testing;

import dev.faro.shim.Scala;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;

/** An application's shuffles. */
public final class Shuffles {
  private Shuffles() {}

  /** Does now, and waits for, what Spark would do once it had collected them. */
  public static void cleanAll(SparkContext spark) {
    var tracker = (MapOutputTrackerMaster) spark.env().mapOutputTracker();
    for (Object shuffleId : Scala.list(tracker.shuffleStatuses().keySet())) {
      spark.cleaner().get().doCleanupShuffle((Integer) shuffleId, /* blocking= */ true);
    }
  }
}
