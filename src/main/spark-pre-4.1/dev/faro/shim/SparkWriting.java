package dev.faro.shim;

import org.apache.spark.Aggregator;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.math.Ordering;

/**
 * Gives access to the sorter of Spark's own shuffle writer, which Faro reuses for shuffles of
 * serialized records. Spark has no row checksums before 4.1, so the methods for them do nothing.
 */
public final class SparkWriting {
  private SparkWriting() {}

  public static <K, V, C> ExternalSorter<K, V, C> sorter(
      TaskContext task,
      Option<Aggregator<K, V, C>> aggregator,
      Option<Partitioner> partitioner,
      Option<Ordering<K>> ordering,
      Serializer serializer) {
    return new ExternalSorter<>(task, aggregator, partitioner, ordering, serializer);
  }

  public static void addToChecksum(
      ShuffleDependency<?, ?, ?> dependency, int partition, Product2<?, ?> record) {}

  public static long checksum(ShuffleDependency<?, ?, ?> dependency) {
    return 0;
  }
}
