package dev.faro.config;

/** How a frame's payload is compressed. */
public enum Codec {
  /** Each frame is one of the next two. */
  AUTO,
  LZ4,
  ZSTD,
  NONE
}
