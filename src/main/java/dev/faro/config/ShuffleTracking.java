package dev.faro.config;

import org.apache.spark.SparkConf;

/**
 * Tells from Spark's settings whether map output survives when dynamic allocation releases an
 * executor.
 */
public final class ShuffleTracking {
  public static final String KEY = "spark.dynamicAllocation.shuffleTracking.enabled";
  public static final String SERVICE_KEY = "spark.shuffle.service.enabled";

  private ShuffleTracking() {}

  /**
   * Whether shuffle tracking is in effect. With the external shuffle service, Spark tracks no
   * shuffles whatever the setting says.
   */
  public static boolean isInForce(SparkConf conf) {
    return Flags.isOn(conf, KEY, true) && !Flags.isOn(conf, SERVICE_KEY);
  }

  /**
   * Whether shuffle tracking, the external shuffle service or decommissioning preserves an idle
   * executor's map output.
   */
  public static boolean keepsOutput(SparkConf conf) {
    return isInForce(conf)
        || Flags.isOn(conf, SERVICE_KEY)
        || (Flags.isOn(conf, "spark.decommission.enabled")
            && Flags.isOn(conf, "spark.storage.decommission.shuffleBlocks.enabled"));
  }
}
