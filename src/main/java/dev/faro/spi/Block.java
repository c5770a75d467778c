package dev.faro.spi;

import dev.faro.shim.Scala;
import java.util.Optional;
import org.apache.spark.storage.BlockManagerId;
import scala.Option;

/**
 * Describes one shuffle block, which is what one map task wrote for one reduce partition, as
 * Spark's map status reports it.
 *
 * @param estimatedBytes what Spark's own shuffle would have stored, or the frames' bytes if those
 *     are more
 */
public record Block(
    BlockManagerId location, MapAttempt attempt, int partition, long estimatedBytes) {
  /**
   * Returns what {@link FrameSink#commit} returned for this block's map task, if it returned
   * anything.
   */
  public Optional<String> reference() {
    return Scala.optional(location.topologyInfo());
  }

  /**
   * Returns the executor's address with a reference attached. The reference goes in the topology
   * field, which is the only free one in Spark's map status.
   */
  public static BlockManagerId locate(BlockManagerId executor, String reference) {
    return BlockManagerId.apply(
        executor.executorId(), executor.host(), executor.port(), Option.apply(reference));
  }
}
