package dev.faro.opaque;

import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/**
 * Finds consumers that fetch a shuffle's blocks themselves. They never ask the manager for a
 * reader, so the only sign of one is that it is making the shuffle.
 */
public final class BlockFetchers {
  private BlockFetchers() {}

  /** For the shuffle that this thread is registering. */
  public static Optional<FallbackReason> objection(SparkConf conf) {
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
        // The shuffle is a plan node's, further down the plan.
        break;
      }
    }
    return Optional.empty();
  }
}
