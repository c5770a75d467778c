package dev.faro.delivery;

import org.apache.spark.storage.BlockManagerId;
import scala.Option;

/**
 * Builds the placeholder {@code BlockManagerId} under which Spark registers remote map output. It
 * names the generation (the stored copy of the shuffle) that holds the output.
 *
 * <p>No real executor or host has that name, so losing an executor loses none of this output. A
 * fetch failure makes Spark unregister all map output of the executor that it names, which here is
 * exactly one generation.
 */
public final class GenerationAddress {
  private static final String PREFIX = "faro-generation-";

  private GenerationAddress() {}

  public static BlockManagerId of(int generationId) {
    return named(PREFIX + generationId);
  }

  /**
   * Returns the address for an object store. Each map attempt gets its own, so that a fetch failure
   * unregisters only that map's output.
   */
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
