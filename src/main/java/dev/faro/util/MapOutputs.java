package dev.faro.util;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.scheduler.MapStatus;
import scala.Option;

/** What Spark's driver holds of shuffles. */
public final class MapOutputs {
  private MapOutputs() {}

  /** Each map's status, by its index. A map without output has none. */
  public static Map<Integer, MapStatus> of(MapOutputTrackerMaster tracker, int shuffleId) {
    Map<Integer, MapStatus> outputs = new LinkedHashMap<>();
    Option<ShuffleStatus> shuffle = tracker.shuffleStatuses().get(shuffleId);
    // A copy, since the scheduler waits while the original is lent.
    MapStatus[] all =
        shuffle.isEmpty() ? new MapStatus[0] : shuffle.get().withMapStatuses(lent -> lent.clone());
    for (int map = 0; map < all.length; map++) {
      if (all[map] != null) {
        outputs.put(map, all[map]);
      }
    }
    return outputs;
  }
}
