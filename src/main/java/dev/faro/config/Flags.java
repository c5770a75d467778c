package dev.faro.config;

import org.apache.spark.SparkConf;

/** Reads the flags of Spark and of services as they do: whatever their case or padding. */
public final class Flags {
  private Flags() {}

  public static boolean isOn(SparkConf conf, String key) {
    return isOn(conf, key, false);
  }

  public static boolean isOn(SparkConf conf, String key, boolean byDefault) {
    return conf.contains(key) ? Boolean.parseBoolean(conf.get(key).trim()) : byDefault;
  }
}
