package dev.faro.shim.sql;

import dev.faro.shim.Scala;
import dev.faro.shim.WriteProcessor;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.Product2;

/**
 * Creates a {@code ShuffleDependency} with Spark 4.1's constructor, which also takes what to do
 * when row checksums differ.
 */
public final class Dependencies {
  private Dependencies() {}

  public static <V> ShuffleDependency<Integer, V, V> of(
      RDD<Product2<Integer, V>> input,
      Partitioner partitioner,
      WriteProcessor processor,
      SQLConf session) {
    return new ShuffleDependency<Integer, V, V>(
        input,
        partitioner,
        SparkEnv.get().closureSerializer(),
        Option.empty(),
        Option.empty(),
        false,
        processor,
        // Only Spark's own writers fill these. Faro puts its checksum in the map status.
        new RowBasedChecksum[0],
        session.shuffleChecksumMismatchFullRetryEnabled(),
        Scala.tag(Integer.class),
        Scala.tag(Object.class),
        Scala.tag(Object.class));
  }
}
