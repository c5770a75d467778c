package dev.faro.shim;

import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.storage.BlockManagerId;

/** From 4.1, a map status carries a checksum of its rows. */
public final class MapStatuses {
  private MapStatuses() {}

  public static MapStatus of(
      BlockManagerId location, long[] sizes, long attemptId, long rowChecksum) {
    return MapStatus$.MODULE$.apply(location, sizes, attemptId, rowChecksum);
  }
}
