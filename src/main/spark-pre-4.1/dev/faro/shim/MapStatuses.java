package dev.faro.shim;

import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.storage.BlockManagerId;

/** Before 4.1, a map status has no room for a checksum. */
public final class MapStatuses {
  private MapStatuses() {}

  public static MapStatus of(
      BlockManagerId location, long[] sizes, long attemptId, long rowChecksum) {
    return MapStatus$.MODULE$.apply(location, sizes, attemptId);
  }
}
