package dev.faro.partition;

import java.io.Serializable;

/**
 * The executable form of a Spark {@code Partitioning}, which the driver prepares and each map task
 * turns into a {@link Router}.
 */
public interface Routing extends Serializable {
  int partitions();

  Router newRouter(int mapIndex);
}
