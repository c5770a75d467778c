package dev.faro.delivery.commit;

import dev.faro.delivery.CommitProtocol;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.MapOutput;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockManagerId;

/** Output in a service. The driver picks each shuffle's generation and each map's winner. */
public final class ServiceCommits implements CommitProtocol {
  private final BackendExecutor backend;
  private final CoordinatorClient coordinator;
  private final Map<Integer, Integer> shuffleOfGeneration = new ConcurrentHashMap<>();
  private final Map<Integer, Generation> readable = new ConcurrentHashMap<>();

  public ServiceCommits(BackendExecutor backend, CoordinatorClient coordinator) {
    this.backend = backend;
    this.coordinator = coordinator;
  }

  @Override
  public BackendExecutor backend() {
    return backend;
  }

  @Override
  public Generation beginWrite(int shuffleId, DeliverySpec spec, TaskContext task) {
    return remember(coordinator.begin(shuffleId, task));
  }

  @Override
  public BlockManagerId location(Generation generation) {
    return GenerationAddress.of(generation.id());
  }

  @Override
  public MapOutput chooseWinner(Generation generation, int mapIndex, MapOutput drained) {
    return coordinator.claim(generation, mapIndex, drained);
  }

  @Override
  public Generation beginRead(int shuffleId, DeliverySpec spec, List<Block> blocks)
      throws LostOutputException {
    Block first = blocks.get(0);
    if (!blocks.stream().allMatch(block -> block.location().equals(first.location()))) {
      Block oldest =
          blocks.stream()
              .min(Comparator.comparingInt(block -> GenerationAddress.idOf(block.location())))
              .orElseThrow();
      throw new LostOutputException(oldest, "its maps are in more than one generation", null);
    }
    Generation generation = readable.get(GenerationAddress.idOf(first.location()));
    if (generation == null) {
      generation = coordinator.read(shuffleId, first);
      readable.put(generation.id(), generation);
      remember(generation);
    }
    return generation;
  }

  /** Executors may run Spark's manager and hear of no removal, so they ask at each new shuffle. */
  private Generation remember(Generation generation) {
    if (shuffleOfGeneration.putIfAbsent(generation.id(), generation.shuffleId()) == null) {
      for (int removed : coordinator.findRemoved(shuffleOfGeneration)) {
        shuffleOfGeneration.remove(removed);
        readable.remove(removed);
        backend.forget(removed);
      }
    }
    return generation;
  }
}
