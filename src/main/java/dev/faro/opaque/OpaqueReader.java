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

/** A reduce task of an opaque shuffle. Spark's own classes combine and sort what arrives. */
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

  @SuppressWarnings("unchecked") // A Scala iterator of tuples is one of products.
  private Iterator<Product2<K, C>> combined(ShuffleDependency<K, V, C> dependency) {
    if (dependency.aggregator().isEmpty()) {
      return arriving();
    }
    Aggregator<K, V, C> aggregator = dependency.aggregator().get();
    Iterator<?> tuples =
        dependency.mapSideCombine()
            ? aggregator.combineCombinersByKey(this.<C>arriving(), task)
            : aggregator.combineValuesByKey(this.<V>arriving(), task);
    return (Iterator<Product2<K, C>>) tuples;
  }

  private <T> Iterator<Product2<K, T>> arriving() {
    FrameReceiver frames =
        ExecutorRuntime.of(SparkEnv.get())
            .newReceiver(shuffle.shuffleId(), shuffle.spec, range, task, metrics);
    return new InterruptibleIterator<>(
        task, new RecordIterator<K, T>(frames, shuffle.dependency().serializer().newInstance()));
  }
}
