package dev.faro.delivery;

import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.MapAttempt;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockManagerId;

/** A backend as tasks use it, with the rules that follow from where it keeps its output. */
public interface CommitProtocol {
  BackendExecutor backend();

  Generation beginWrite(int shuffleId, DeliverySpec spec, TaskContext task);

  /** Where Spark is told that the output is. */
  BlockManagerId location(Generation generation, MapAttempt attempt);

  /** The output that counts for this map, given one that has just been drained. */
  MapOutput chooseWinner(Generation generation, int mapIndex, MapOutput drained);

  /** The generation that holds these blocks, of which there is at least one. */
  Generation beginRead(int shuffleId, DeliverySpec spec, List<Block> blocks)
      throws LostOutputException;
}
