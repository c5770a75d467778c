package dev.faro.config;

/**
 * These are the compression codecs that {@code spark.faro.compression.codec} can choose for map
 * output.
 */
public enum Codec {
  /** Faro chooses lz4, zstd or neither for each column. */
  AUTO,
  LZ4,
  ZSTD,
  NONE
}
