package dev.faro.opaque;

import dev.faro.delivery.read.FrameReceiver;
import dev.faro.delivery.read.ReadRange;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.SparkWriting;
import org.apache.spark.Aggregator;
import org.apache.spark.InterruptibleIterator;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/**
 * Reads a reduce task's input from a shuffle that Faro stores as serialized records. Spark's own
 * classes combine and sort the records.
 */
record OpaqueReader<K, V, C>(
    OpaqueHandle<K, V, C> shuffle,
    ReadRange range,
    TaskContext task,
    ShuffleReadMetricsReporter metrics)
    implements ShuffleReader<K, C> {

  @Override
  public Iterator<Product2<K, C>> read() {
    ShuffleDependency<K, V, C> dependency = shuffle.dependency();
    Iterator<Product2<K, C>> records = combined(dependency);
    if (dependency.keyOrdering().isDefined()) {
      records =
          SparkWriting.<K, C, C>sorter(
                  task,
                  Option.empty(),
                  Option.empty(),
                  dependency.keyOrdering(),
                  dependency.serializer())
              .insertAllAndUpdateMetrics(records);
    }
    return records instanceof InterruptibleIterator
        ? records
        : new InterruptibleIterator<>(task, records);
  }

  @SuppressWarnings("unchecked") // Tuple2 extends Product2, and Scala's iterators are covariant.
  private Iterator<Product2<K, C>> combined(ShuffleDependency<K, V, C> dependency) {
    if (dependency.aggregator().isEmpty()) {
      return fetchRecords();
    }
    Aggregator<K, V, C> aggregator = dependency.aggregator().get();
    Iterator<?> tuples =
        dependency.mapSideCombine()
            ? aggregator.combineCombinersByKey(this.<C>fetchRecords(), task)
            : aggregator.combineValuesByKey(this.<V>fetchRecords(), task);
    return (Iterator<Product2<K, C>>) tuples;
  }

  private <T> Iterator<Product2<K, T>> fetchRecords() {
    FrameReceiver frames =
        ExecutorRuntime.of(SparkEnv.get())
            .newReceiver(shuffle.shuffleId(), shuffle.spec, range, task, metrics);
    return new InterruptibleIterator<>(
        task, new RecordIterator<K, T>(frames, shuffle.dependency().serializer().newInstance()));
  }
}
