package dev.faro.shim;

import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.ShuffleManager;

/**
 * Finds the shuffle manager for ordinary, stored shuffles. From Spark 4.3, pipelined shuffles have
 * a separate manager.
 */
public final class Managers {
  private Managers() {}

  public static ShuffleManager blocking(SparkEnv env) {
    return env.blockingShuffleManager();
  }
}
