package dev.faro.delivery.commit;

import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.MapOutput;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import org.apache.spark.storage.BlockManagerId;

/**
 * Commits map output that is stored in an object store. Each attempt is stored separately, so
 * reducers read the attempt that Spark accepted, and a lost object reruns only one map task.
 */
public final class ObjectCommits extends RemoteCommits {
  public ObjectCommits(BackendExecutor backend, CoordinatorClient coordinator) {
    super(backend, coordinator);
  }

  @Override
  public BlockManagerId location(Generation generation, MapAttempt attempt) {
    return GenerationAddress.of(generation.id(), attempt.id());
  }

  @Override
  public MapOutput chooseWinner(Generation generation, int mapIndex, MapOutput drained) {
    return drained;
  }
}
