package dev.faro.config;

/**
 * These are the values of the two settings that say when Faro combines small things: {@code
 * spark.faro.mergeMaps} coalesces small map tasks, and {@code spark.faro.storage.merge} compacts
 * small stored objects.
 */
public enum MergeMode {
  AUTO,
  ALWAYS,
  NEVER
}
