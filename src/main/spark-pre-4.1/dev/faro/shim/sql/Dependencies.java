package dev.faro.shim.sql;

import dev.faro.shim.Scala;
import dev.faro.shim.WriteProcessor;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.Product2;

/** Creates a {@code ShuffleDependency} with the constructor that Spark has before 4.1. */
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
        Scala.tag(Integer.class),
        Scala.tag(Object.class),
        Scala.tag(Object.class));
  }
}
