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
    String name = PREFIX + generationId;
    return BlockManagerId.apply(name, name + ".invalid", 1, Option.empty());
  }

  public static int idOf(BlockManagerId address) {
    return Integer.parseInt(address.executorId().substring(PREFIX.length()));
  }
}
