package dev.faro.config;

import org.apache.spark.SparkConf;

/**
 * Reads boolean settings as Spark and the remote shuffle services do, ignoring case and surrounding
 * spaces.
 */
public final class Flags {
  private Flags() {}

  public static boolean isOn(SparkConf conf, String key) {
    return isOn(conf, key, false);
  }

  public static boolean isOn(SparkConf conf, String key, boolean byDefault) {
    return conf.contains(key) ? Boolean.parseBoolean(conf.get(key).trim()) : byDefault;
  }
}
