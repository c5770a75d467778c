package dev.faro.opaque;

import dev.faro.delivery.MapOutput;
import dev.faro.delivery.write.FrameSender;
import dev.faro.delivery.write.MapDelivery;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.SparkWriting;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.spark.Aggregator;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.util.collection.ExternalAppendOnlyMap;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Writes a map task's output to Faro's backend as serialized records. Spark's own collections do
 * the map-side combine and any sorting by partition.
 */
final class OpaqueWriter<K, V, C> extends ShuffleWriter<K, V> {
  private final OpaqueHandle<K, V, C> shuffle;
  private final ShuffleDependency<K, V, C> dependency;
  private final TaskContext task;
  private final ShuffleWriteMetricsReporter metrics;
  private final ExecutorRuntime runtime = ExecutorRuntime.of(SparkEnv.get());
  private Option<MapStatus> status = Option.empty();

  OpaqueWriter(
      OpaqueHandle<K, V, C> shuffle, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    this.shuffle = shuffle;
    this.dependency = shuffle.dependency();
    this.task = task;
    this.metrics = metrics;
  }

  @Override
  public void write(Iterator<Product2<K, V>> records) throws IOException {
    shuffle.meters.mapTasks().add(1);
    MapOutput winner =
        runtime
            .newDelivery(shuffle.shuffleId(), shuffle.spec, task.partitionId(), task, metrics)
            .run(sender -> send(records, sender))
            .winner();
    shuffle.meters.count(winner);
    status = Option.apply(winner.status());
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    return success ? status : Option.empty();
  }

  @Override
  public long[] getPartitionLengths() {
    return IntStream.range(0, shuffle.spec.partitions())
        .mapToLong(status.get()::getSizeForBlock)
        .toArray();
  }

  private MapDelivery.Content send(Iterator<Product2<K, V>> records, FrameSender sender)
      throws IOException {
    try (RecordBuffer buffer =
        new RecordBuffer(dependency, shuffle.spec, sender, task, runtime.heapShare())) {
      if (needsSorter()) {
        sort(records, buffer);
      } else {
        addAll(dependency.mapSideCombine() ? combine(records) : records, buffer);
      }
      buffer.finish();
      shuffle.meters.sparkBytes().add(buffer.sparkBytes());
    }
    return new MapDelivery.Content(0, SparkWriting.checksum(dependency));
  }

  /**
   * Whether the records must be sorted by partition first. A serializer that does not support
   * relocation needs an open stream for each partition. Above Spark's bypass merge threshold the
   * records are therefore held as objects, as Spark holds them. Below it they must be serialized at
   * once, because programs may reuse their objects.
   */
  private boolean needsSorter() {
    int streams =
        (Integer) SparkEnv.get().conf().get(package$.MODULE$.SHUFFLE_SORT_BYPASS_MERGE_THRESHOLD());
    return !dependency.serializer().supportsRelocationOfSerializedObjects()
        && shuffle.spec.partitions() > streams;
  }

  private void addAll(Iterator<? extends Product2<K, ?>> records, RecordBuffer buffer)
      throws IOException {
    Partitioner partitioner = dependency.partitioner();
    while (records.hasNext()) {
      Product2<K, ?> record = records.next();
      buffer.add(partitioner.getPartition(record._1()), record);
    }
  }

  /** Combines in a hash map without sorting, because the buffer accepts partitions in any order. */
  private Iterator<Tuple2<K, C>> combine(Iterator<Product2<K, V>> records) {
    SparkEnv env = SparkEnv.get();
    Aggregator<K, V, C> aggregator = dependency.aggregator().get();
    ExternalAppendOnlyMap<K, V, C> combiners =
        new ExternalAppendOnlyMap<>(
            aggregator.createCombiner(),
            aggregator.mergeValue(),
            aggregator.mergeCombiners(),
            dependency.serializer(),
            env.blockManager(),
            task,
            env.serializerManager());
    combiners.insertAll(records);
    reportSpills(
        combiners.memoryBytesSpilled(),
        combiners.diskBytesSpilled(),
        combiners.peakMemoryUsedBytes());
    return combiners.iterator();
  }

  private void sort(Iterator<Product2<K, V>> records, RecordBuffer buffer) throws IOException {
    boolean combines = dependency.mapSideCombine();
    ExternalSorter<K, V, C> sorter =
        SparkWriting.sorter(
            task,
            combines ? dependency.aggregator() : Option.empty(),
            Option.apply(dependency.partitioner()),
            combines ? dependency.keyOrdering() : Option.empty(),
            dependency.serializer());
    try {
      sorter.insertAll(records);
      for (var partitions = sorter.partitionedIterator(); partitions.hasNext(); ) {
        var next = partitions.next();
        int partition = (Integer) next._1();
        while (next._2().hasNext()) {
          buffer.add(partition, next._2().next());
        }
        buffer.end(partition);
      }
      reportSpills(
          sorter.memoryBytesSpilled(), sorter.diskBytesSpilled(), sorter.peakMemoryUsedBytes());
    } finally {
      sorter.stop();
    }
  }

  private void reportSpills(long memorySpilled, long diskSpilled, long peakBytes) {
    task.taskMetrics().incMemoryBytesSpilled(memorySpilled);
    task.taskMetrics().incDiskBytesSpilled(diskSpilled);
    task.taskMetrics().incPeakExecutionMemory(peakBytes);
  }
}
