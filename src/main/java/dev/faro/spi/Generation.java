package dev.faro.spi;

import java.util.Map;

/**
 * A generation is one stored copy of a shuffle's map output. A remote shuffle service never
 * replaces a map task's output, so a stage that restarts from nothing writes a new generation.
 * Storage on executors has one generation for each shuffle.
 *
 * @param id the key to store under, unique for a backend within an application
 * @param properties what {@link BackendDriver#register} or {@link ShuffleBackend#properties}
 *     returned
 */
public record Generation(
    int id, int shuffleId, int maps, int partitions, Map<String, String> properties) {
  /** Leaves out the properties, which may hold secrets. */
  @Override
  public String toString() {
    return "generation " + id + " of shuffle " + shuffleId;
  }
}
