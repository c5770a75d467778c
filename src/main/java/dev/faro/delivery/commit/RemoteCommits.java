package dev.faro.delivery.commit;

import dev.faro.delivery.CommitProtocol;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.GenerationAddress;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;

/**
 * This base class for remote map output asks the driver which generation (stored copy) of a shuffle
 * a task must write or read.
 */
abstract class RemoteCommits implements CommitProtocol {
  final CoordinatorClient coordinator;
  private final BackendExecutor backend;
  private final Map<Integer, Integer> shuffleOfGeneration = new ConcurrentHashMap<>();
  private final Map<Integer, Generation> readable = new ConcurrentHashMap<>();

  RemoteCommits(BackendExecutor backend, CoordinatorClient coordinator) {
    this.backend = backend;
    this.coordinator = coordinator;
  }

  @Override
  public final BackendExecutor backend() {
    return backend;
  }

  @Override
  public final Generation beginWrite(int shuffleId, DeliverySpec spec, TaskContext task) {
    return remember(coordinator.begin(shuffleId, task));
  }

  @Override
  public final Generation beginRead(int shuffleId, DeliverySpec spec, List<Block> blocks)
      throws LostOutputException {
    Block oldest = Collections.min(blocks, Comparator.comparingInt(RemoteCommits::generationOf));
    int id = generationOf(oldest);
    if (blocks.stream().anyMatch(block -> generationOf(block) != id)) {
      throw new LostOutputException(
          oldest, "its maps are in more than one generation (stored copy) of the shuffle", null);
    }
    Generation generation = readable.get(id);
    if (generation == null) {
      generation = coordinator.read(shuffleId, oldest);
      readable.put(id, generation);
      remember(generation);
    }
    return generation;
  }

  private static int generationOf(Block block) {
    return GenerationAddress.idOf(block.location());
  }

  /**
   * Records a generation, and drops those that the driver has removed. An executor that runs
   * Spark's own shuffle manager is not told of removals, so it asks whenever it meets a new
   * generation.
   */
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
