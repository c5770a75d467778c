package dev.faro.shim;

import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import scala.collection.Iterator;

/**
 * The {@code ShuffleWriteProcessor} through which Spark runs Faro's map tasks, with Spark 4's
 * method signature. It does not use the executor's shuffle manager.
 */
public abstract class WriteProcessor extends ShuffleWriteProcessor {
  private static final long serialVersionUID = 1L;

  protected WriteProcessor() {}

  protected abstract MapStatus writeMap(
      Iterator<?> records, int shuffleId, int mapIndex, TaskContext task);

  @Override
  public final MapStatus write(
      Iterator<Object> records,
      ShuffleDependency<?, ?, ?> dependency,
      long mapId,
      int mapIndex,
      TaskContext task) {
    return writeMap(records, dependency.shuffleId(), mapIndex, task);
  }
}
