package dev.faro.delivery.commit;

import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.MapOutput;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import org.apache.spark.storage.BlockManagerId;

/**
 * Commits map output that is stored in a remote shuffle service, which keeps only one attempt of
 * each map task. The driver chooses that attempt, and lost data reruns the whole map stage.
 */
public final class ServiceCommits extends RemoteCommits {
  public ServiceCommits(BackendExecutor backend, CoordinatorClient coordinator) {
    super(backend, coordinator);
  }

  @Override
  public BlockManagerId location(Generation generation, MapAttempt attempt) {
    return GenerationAddress.of(generation.id());
  }

  @Override
  public MapOutput chooseWinner(Generation generation, int mapIndex, MapOutput drained) {
    return coordinator.claim(generation, mapIndex, drained);
  }
}
