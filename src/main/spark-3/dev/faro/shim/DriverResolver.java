package dev.faro.shim;

import java.util.function.IntPredicate;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;

/**
 * Spark 3.5 asks the shuffle service to delete files only if told to, and its resolver has no
 * constructor that all its patch releases share. So it keeps its own.
 */
public final class DriverResolver {
  private DriverResolver() {}

  public static IndexShuffleBlockResolver of(
      IndexShuffleBlockResolver sparks, SparkConf conf, IntPredicate isRemote) {
    return sparks;
  }
}
