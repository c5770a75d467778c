package dev.faro.shim;

import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.storage.BlockManagerId;

/**
 * Creates a {@code MapStatus} for Spark 4.1 and later, where it carries a checksum of the map's
 * rows.
 */
public final class MapStatuses {
  private MapStatuses() {}

  public static MapStatus of(
      BlockManagerId location, long[] sizes, long attemptId, long rowChecksum) {
    return MapStatus$.MODULE$.apply(location, sizes, attemptId, rowChecksum);
  }
}
