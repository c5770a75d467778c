package dev.faro.shim;

import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import scala.collection.Iterator;

/**
 * The {@code ShuffleWriteProcessor} through which Spark runs Faro's map tasks, with Spark 3.5's
 * method signature. It does not use the executor's shuffle manager.
 */
public abstract class WriteProcessor extends ShuffleWriteProcessor {
  private static final long serialVersionUID = 1L;

  protected WriteProcessor() {}

  protected abstract MapStatus writeMap(
      Iterator<?> records, int shuffleId, int mapIndex, TaskContext task);

  @Override
  public final MapStatus write(
      RDD<?> rdd,
      ShuffleDependency<?, ?, ?> dependency,
      long mapId,
      TaskContext task,
      Partition partition) {
    return writeMap(rdd.iterator(partition, task), dependency.shuffleId(), partition.index(), task);
  }
}
