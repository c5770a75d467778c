package dev.faro.spi;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkConf;

/**
 * A place to keep frames, found by {@link java.util.ServiceLoader} and chosen by its name.
 *
 * <p>Faro checks that what comes back is whole, and decides which attempt of a map counts, so a
 * backend need only store bytes and return them. Each driver and each executor loads an instance of
 * its own, which must need no optional library and start nothing.
 */
public interface ShuffleBackend {
  /** Where a map's output lives, which decides what Spark recomputes when an executor dies. */
  enum Storage {
    /** With the executor that wrote it. Each attempt's output is kept apart. */
    EXECUTOR,
    /** In a service that outlives executors, and that keeps one attempt per map. */
    SERVICE,
    /** In a store that outlives executors, and that keeps each attempt's output apart. */
    OBJECTS
  }

  /** The value of {@code spark.faro.backend} that selects this backend, in lower case. */
  String name();

  Storage storage();

  /**
   * Called on the driver when this backend is selected.
   *
   * @throws IllegalArgumentException naming the remedy, if a setting or a library is missing
   */
  default void checkSetup(SparkConf conf) {}

  /**
   * Why this application must not use this backend, such as a security setting that it cannot
   * honour. Exchanges then stay with Spark. Encryption is no reason: Faro then seals every frame.
   */
  Optional<String> objection(SparkConf conf);

  /** The setting of a service's own that sends a shuffle to local files, worded as a reason. */
  default Optional<String> demandsLocal(SparkConf conf, int partitions) {
    return Optional.empty();
  }

  /** The setting of a service's own by which a shuffle fails rather than move to local files. */
  default Optional<String> forbidsLocal(SparkConf conf) {
    return Optional.empty();
  }

  /**
   * What executors need from the driver, such as a secret. Called on the driver for each shuffle of
   * a backend with {@link Storage#EXECUTOR}, and given to them as {@link Generation#properties}.
   */
  default Map<String, String> properties(SparkConf conf) {
    return Map.of();
  }

  /** Starts the driver half, before the first shuffle. {@link Storage#EXECUTOR} has none. */
  default BackendDriver startDriver(SparkConf conf) {
    throw new UnsupportedOperationException(name() + " has no driver half");
  }

  /** Starts the executor half, on the first task that needs it. It must not wait on a network. */
  BackendExecutor startExecutor(SparkConf conf);
}
