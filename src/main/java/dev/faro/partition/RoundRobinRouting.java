package dev.faro.partition;

import org.apache.spark.util.random.XORShiftRandom;

/**
 * Assigns rows to partitions round robin, starting at the partition where Spark would. With one
 * partition, it also serves for {@code SinglePartition}.
 */
record RoundRobinRouting(int partitions) implements Routing {
  @Override
  public Router newRouter(int mapIndex) {
    int[] position = {new XORShiftRandom(mapIndex).nextInt(partitions)};
    return (Router.ByColumns)
        (table, from, assigned) -> {
          for (int row = from; row < table.rows(); row++) {
            assigned[row] = Math.floorMod(++position[0], partitions);
          }
        };
  }
}
