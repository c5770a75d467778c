package dev.faro.delivery.commit;

import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.MapOutput;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import org.apache.spark.storage.BlockManagerId;

/**
 * Output in a service, which keeps one attempt of a map. The driver picks it, and a loss costs the
 * generation.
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
