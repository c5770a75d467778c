package dev.faro.shim;

import java.util.function.IntPredicate;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;

/**
 * Chooses the driver's shuffle block resolver, which on Spark 3.5 is Spark's own, unchanged. Spark
 * 3.5 asks the external shuffle service to delete files only if it is configured to, and its
 * resolver has no constructor that all patch releases share.
 */
public final class DriverResolver {
  private DriverResolver() {}

  public static IndexShuffleBlockResolver of(
      IndexShuffleBlockResolver sparkResolver, SparkConf conf, IntPredicate isRemote) {
    return sparkResolver;
  }
}
