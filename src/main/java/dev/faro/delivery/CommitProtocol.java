package dev.faro.delivery;

import dev.faro.spi.BackendExecutor;
import dev.faro.spi.Block;
import dev.faro.spi.Generation;
import dev.faro.spi.LostOutputException;
import dev.faro.spi.MapAttempt;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.BlockManagerId;

/**
 * Decides which attempt of a map task is read, and at which address Spark registers its map output.
 * There is one implementation for each kind of storage: executors, a remote shuffle service and an
 * object store.
 */
public interface CommitProtocol {
  BackendExecutor backend();

  Generation beginWrite(int shuffleId, DeliverySpec spec, TaskContext task);

  /** Returns the address that goes into the attempt's map status. */
  BlockManagerId location(Generation generation, MapAttempt attempt);

  /**
   * Returns the map output that reducers will read, given an attempt whose frames have all been
   * stored.
   */
  MapOutput chooseWinner(Generation generation, int mapIndex, MapOutput drained);

  /** Returns the stored copy of the shuffle that holds these blocks. The list is never empty. */
  Generation beginRead(int shuffleId, DeliverySpec spec, List<Block> blocks)
      throws LostOutputException;
}
