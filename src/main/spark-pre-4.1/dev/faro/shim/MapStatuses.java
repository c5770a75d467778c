package dev.faro.shim;

import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.storage.BlockManagerId;

/** Creates a {@code MapStatus} for Spark before 4.1, where it has no field for a row checksum. */
public final class MapStatuses {
  private MapStatuses() {}

  public static MapStatus of(
      BlockManagerId location, long[] sizes, long attemptId, long rowChecksum) {
    return MapStatus$.MODULE$.apply(location, sizes, attemptId);
  }
}
