package dev.faro.delivery.commit;

import dev.faro.delivery.CommitProtocol;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.MapOutput;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.MapAttempt;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockManagerId;

/**
 * Commits map output that is stored on executors. Each attempt has its own files, so reducers
 * simply read the attempt that Spark accepted.
 */
public record ExecutorCommits(BackendExecutor backend, SparkEnv env) implements CommitProtocol {
  @Override
  public Generation beginWrite(int shuffleId, DeliverySpec spec, TaskContext task) {
    return soleGeneration(shuffleId, spec);
  }

  @Override
  public BlockManagerId location(Generation generation, MapAttempt attempt) {
    return env.blockManager().shuffleServerId();
  }

  @Override
  public MapOutput chooseWinner(Generation generation, int mapIndex, MapOutput drained) {
    return drained;
  }

  @Override
  public Generation beginRead(int shuffleId, DeliverySpec spec, List<Block> blocks) {
    return soleGeneration(shuffleId, spec);
  }

  private static Generation soleGeneration(int shuffleId, DeliverySpec spec) {
    return new Generation(
        shuffleId, shuffleId, spec.maps(), spec.partitions(), spec.backendProperties());
  }
}
