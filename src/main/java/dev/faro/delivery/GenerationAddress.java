package dev.faro.delivery;

import org.apache.spark.storage.BlockManagerId;
import scala.Option;

/**
 * The made-up executor that Spark believes holds a generation.
 *
 * <p>No real executor or host shares its name, so losing one loses none of this output. A fetch
 * failure makes Spark drop all output of the executor that it names: here, exactly one generation.
 */
public final class GenerationAddress {
  private static final String PREFIX = "faro-generation-";

  private GenerationAddress() {}

  public static BlockManagerId of(int generationId) {
    return named(PREFIX + generationId);
  }

  /** For a store that keeps attempts apart: one executor for each, so that a failure drops one. */
  public static BlockManagerId of(int generationId, long attemptId) {
    return named(PREFIX + generationId + "-" + attemptId);
  }

  public static int idOf(BlockManagerId address) {
    String name = address.executorId();
    int dash = name.indexOf('-', PREFIX.length());
    return Integer.parseInt(name, PREFIX.length(), dash < 0 ? name.length() : dash, 10);
  }

  private static BlockManagerId named(String name) {
    return BlockManagerId.apply(name, name + ".invalid", 1, Option.empty());
  }
}
