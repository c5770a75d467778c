package dev.faro.delivery;

import java.util.List;
import org.apache.spark.scheduler.MapStatus;

/**
 * Summarizes what one attempt of a map task wrote: its map status, which identifies the attempt,
 * and its counts of rows and bytes.
 *
 * @param rowBytes the size of its rows before they were encoded
 */
public record MapOutput(MapStatus status, long rows, long rowBytes, long frames, long storedBytes) {
  /**
   * Converts this to JDK and Spark types, because Spark's RPC cannot load Faro's classes on an
   * executor that got them with {@code --jars}.
   */
  public List<Object> toMessage() {
    return List.of(status, rows, rowBytes, frames, storedBytes);
  }

  public static MapOutput fromMessage(List<?> fields) {
    return new MapOutput(
        (MapStatus) fields.get(0),
        (Long) fields.get(1),
        (Long) fields.get(2),
        (Long) fields.get(3),
        (Long) fields.get(4));
  }
}
