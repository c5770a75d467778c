package dev.faro.spi;

import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkConf;

/**
 * A shuffle backend is a place where Faro stores map output, such as local disk, a remote shuffle
 * service or an object store. Faro finds backends with {@link java.util.ServiceLoader}, and chooses
 * one by its name.
 *
 * <p>Faro checks that what comes back is complete, and decides which attempt of a map task is read,
 * so a backend need only store bytes and return them. Each driver and each executor loads an
 * instance of its own, which must need no optional library and start nothing.
 */
public interface ShuffleBackend {
  /** Says where map output is stored, which decides what Spark recomputes when an executor dies. */
  enum Storage {
    /** The executor that wrote the output stores it, separately for each attempt. */
    EXECUTOR,
    /** A remote shuffle service stores the output, and keeps one attempt of each map task. */
    SERVICE,
    /** An object store holds the output, separately for each attempt. */
    OBJECTS
  }

  /** Returns the value of {@code spark.faro.backend} that selects this backend, in lower case. */
  String name();

  Storage storage();

  /**
   * Checks the settings and libraries that this backend needs. Faro calls this on the driver when
   * it selects the backend.
   *
   * @throws IllegalArgumentException naming the remedy, if a setting or a library is missing
   */
  default void checkSetup(SparkConf conf) {}

  /**
   * Says why this application must not use this backend, such as a security setting that it cannot
   * honour. Exchanges then stay with Spark. Encryption is not such a reason, because Faro then
   * encrypts every frame itself.
   */
  Optional<String> objection(SparkConf conf);

  /**
   * Names the service's own setting that sends this shuffle to local files, if there is one. The
   * text completes "because".
   */
  default Optional<String> demandsLocal(SparkConf conf, int partitions) {
    return Optional.empty();
  }

  /**
   * Names the service's own setting under which a shuffle must fail rather than move to local
   * files, if there is one.
   */
  default Optional<String> forbidsLocal(SparkConf conf) {
    return Optional.empty();
  }

  /**
   * Returns what executors need from the driver, such as a secret. Faro calls this on the driver
   * for each shuffle of a backend with {@link Storage#EXECUTOR}, and passes the result on as {@link
   * Generation#properties}.
   */
  default Map<String, String> properties(SparkConf conf) {
    return Map.of();
  }

  /**
   * Starts the driver's side, before the first shuffle. A backend with {@link Storage#EXECUTOR} has
   * none.
   */
  default BackendDriver startDriver(SparkConf conf) {
    throw new UnsupportedOperationException(name() + " has no driver half");
  }

  /** Starts the executor's side, in the first task that needs it. It must not wait on a network. */
  BackendExecutor startExecutor(SparkConf conf);
}
