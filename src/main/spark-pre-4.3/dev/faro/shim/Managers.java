package dev.faro.shim;

import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.ShuffleManager;

/**
 * Finds the shuffle manager for ordinary, stored shuffles, which before Spark 4.3 is the only one.
 */
public final class Managers {
  private Managers() {}

  public static ShuffleManager blocking(SparkEnv env) {
    return env.shuffleManager();
  }
}
