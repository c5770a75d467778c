package dev.faro.shim;

import org.apache.spark.Aggregator;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.math.Ordering;

/**
 * Gives access to the parts of Spark's own shuffle writer that Faro reuses for shuffles of
 * serialized records: the sorter and the row checksums.
 *
 * <p>From Spark 4.1, a task's copy of a dependency may hold row checksums. Spark trusts the writer
 * to fill them, and compares them between attempts.
 */
public final class SparkWriting {
  private SparkWriting() {}

  public static <K, V, C> ExternalSorter<K, V, C> sorter(
      TaskContext task,
      Option<Aggregator<K, V, C>> aggregator,
      Option<Partitioner> partitioner,
      Option<Ordering<K>> ordering,
      Serializer serializer) {
    return new ExternalSorter<>(
        task, aggregator, partitioner, ordering, serializer, new RowBasedChecksum[0]);
  }

  public static void addToChecksum(
      ShuffleDependency<?, ?, ?> dependency, int partition, Product2<?, ?> record) {
    RowBasedChecksum[] checksums = dependency.rowBasedChecksums();
    if (checksums.length > 0) {
      checksums[partition].update(record._1(), record._2());
    }
  }

  public static long checksum(ShuffleDependency<?, ?, ?> dependency) {
    return RowBasedChecksum.getAggregatedChecksumValue(dependency.rowBasedChecksums());
  }
}
