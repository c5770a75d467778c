package dev.faro.opaque;

import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/**
 * Detects shuffles whose reducers fetch blocks directly from the block manager, which must stay on
 * Spark's sort shuffle. Such reducers never ask the shuffle manager for a reader, so the only sign
 * of one is its class on the stack when the shuffle is registered.
 */
public final class BlockFetchers {
  private BlockFetchers() {}

  /**
   * Says why the shuffle that this thread is registering must stay on the sort shuffle, if it must.
   */
  public static Optional<FallbackReason> fallbackReason(SparkConf conf) {
    List<String> known = Settings.BLOCK_FETCHERS.from(conf);
    int nodes = 0;
    for (StackWalker.StackFrame caller : StackWalker.getInstance().walk(Stream::toList)) {
      if (known.contains(caller.getClassName())) {
        return Optional.of(
            new FallbackReason(
                "A consumer fetches its own blocks, so its shuffle is on executors",
                caller.getClassName() + " fetches blocks itself",
                "Turn that feature off, or take the class out of %s if it is set to use the shuffle manager."
                    .formatted(Settings.BLOCK_FETCHERS.key())));
      } else if (caller.getMethodName().equals("doExecute") && ++nodes > 1) {
        // The shuffle belongs to a plan node further down, and not to any caller beyond this one.
        break;
      }
    }
    return Optional.empty();
  }
}
