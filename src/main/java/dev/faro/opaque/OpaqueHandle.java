package dev.faro.opaque;

import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.read.ReadRange;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;

/**
 * This shuffle handle creates the writers and readers of a shuffle that Faro stores as serialized
 * records.
 */
public final class OpaqueHandle<K, V, C> extends BaseShuffleHandle<K, V, C> {
  private static final long serialVersionUID = 1L;

  final DeliverySpec spec;
  final OpaqueMeters meters;

  public OpaqueHandle(
      int shuffleId,
      ShuffleDependency<K, V, C> dependency,
      DeliverySpec spec,
      OpaqueMeters meters) {
    super(shuffleId, dependency);
    this.spec = spec;
    this.meters = meters;
  }

  public ShuffleWriter<K, V> writer(TaskContext task, ShuffleWriteMetricsReporter metrics) {
    return new OpaqueWriter<>(this, task, metrics);
  }

  /** Spark may pass a range whose end is past the last map, such as {@code Integer.MAX_VALUE}. */
  public ShuffleReader<K, C> reader(
      ReadRange range, TaskContext task, ShuffleReadMetricsReporter metrics) {
    int endMap = Math.min(range.endMap(), spec.maps());
    return new OpaqueReader<>(
        this,
        new ReadRange(range.startMap(), endMap, range.startPartition(), range.endPartition()),
        task,
        metrics);
  }
}
