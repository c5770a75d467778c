package dev.faro.config;

/**
 * These are the compression codecs that {@code spark.faro.compression.codec} can choose for map
 * output.
 */
public enum Codec {
  /** Faro chooses lz4 or zstd for each frame. */
  AUTO,
  LZ4,
  ZSTD,
  NONE
}
