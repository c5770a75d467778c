package dev.faro.config;

import org.apache.spark.SparkConf;

/** Dynamic allocation's way of keeping the executors that hold shuffle output. */
public final class ShuffleTracking {
  public static final String KEY = "spark.dynamicAllocation.shuffleTracking.enabled";
  public static final String SERVICE_KEY = "spark.shuffle.service.enabled";

  private ShuffleTracking() {}

  /** With a shuffle service, Spark tracks no shuffles whatever the setting says. */
  public static boolean isInForce(SparkConf conf) {
    return Flags.isOn(conf, KEY, true) && !Flags.isOn(conf, SERVICE_KEY);
  }

  /** Whether tracking, the shuffle service or migration keeps what a released executor wrote. */
  public static boolean keepsOutput(SparkConf conf) {
    return isInForce(conf)
        || Flags.isOn(conf, SERVICE_KEY)
        || (Flags.isOn(conf, "spark.decommission.enabled")
            && Flags.isOn(conf, "spark.storage.decommission.shuffleBlocks.enabled"));
  }
}
