package dev.faro.util;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.scheduler.MapStatus;
import scala.Option;

/** Reads a shuffle's map statuses from the driver's {@code MapOutputTracker}. */
public final class MapOutputs {
  private MapOutputs() {}

  /** Returns the map statuses by map index. Maps that have no registered output are left out. */
  public static Map<Integer, MapStatus> of(MapOutputTrackerMaster tracker, int shuffleId) {
    Map<Integer, MapStatus> outputs = new LinkedHashMap<>();
    Option<ShuffleStatus> shuffle = tracker.shuffleStatuses().get(shuffleId);
    // Copy the array, since the scheduler is blocked while the callback holds the original.
    MapStatus[] all =
        shuffle.isEmpty()
            ? new MapStatus[0]
            : shuffle.get().withMapStatuses(statuses -> statuses.clone());
    for (int map = 0; map < all.length; map++) {
      if (all[map] != null) {
        outputs.put(map, all[map]);
      }
    }
    return outputs;
  }
}
