package dev.faro.spi;

import dev.faro.shim.Scala;
import java.util.Optional;
import org.apache.spark.storage.BlockManagerId;
import scala.Option;

/**
 * The frames that one map wrote for one partition, as Spark's map status describes them.
 *
 * @param estimatedBytes what Spark's own shuffle would have stored, or the frames' bytes if those
 *     are more
 */
public record Block(
    BlockManagerId location, MapAttempt attempt, int partition, long estimatedBytes) {
  /** What {@link FrameSink#commit} returned for this block's map, if the backend returns one. */
  public Optional<String> reference() {
    return Scala.optional(location.topologyInfo());
  }

  /** An executor's address with a reference, in the one free field of Spark's sealed map status. */
  public static BlockManagerId locate(BlockManagerId executor, String reference) {
    return BlockManagerId.apply(
        executor.executorId(), executor.host(), executor.port(), Option.apply(reference));
  }
}
