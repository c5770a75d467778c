package dev.faro.config;

/**
 * These are the layouts that {@code spark.faro.frame.encoding} can choose for the columns in map
 * output.
 */
public enum Encoding {
  PACKED,
  ARROW
}
