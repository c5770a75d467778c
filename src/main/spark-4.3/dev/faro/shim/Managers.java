package dev.faro.shim;

import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.ShuffleManager;

/** From 4.3, Spark has one manager for stored shuffles and another for pipelined ones. */
public final class Managers {
  private Managers() {}

  public static ShuffleManager blocking(SparkEnv env) {
    return env.blockingShuffleManager();
  }
}
