package dev.faro.shim;

import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.ShuffleManager;

/** Before 4.3, Spark has one shuffle manager. */
public final class Managers {
  private Managers() {}

  public static ShuffleManager blocking(SparkEnv env) {
    return env.shuffleManager();
  }
}
