package dev.faro.spi;

import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * This is the driver's side of a backend that stores map output in a remote shuffle service or an
 * object store. Any thread may call it.
 */
public interface BackendDriver extends AutoCloseable {
  /**
   * Asks the service whether it can take a shuffle now, and returns the reason if it cannot. This
   * may block: Faro interrupts it after {@code spark.faro.backend.probeTimeout}.
   */
  Optional<String> outage();

  /**
   * Returns whether another of the service's masters is up and may still answer. Faro calls this
   * when {@link #outage} has timed out, and if it is true waits for a further {@code
   * spark.faro.backend.failoverTimeout}.
   */
  default boolean hasStandby() {
    return false;
  }

  /**
   * Registers the callback for when the service demands that writes to a generation stop. It takes
   * the generation's id and the reason, and cancels the stage. Faro calls this before any other
   * method.
   */
  default void onStopDemand(BiConsumer<Integer, String> cancel) {}

  /** Returns the service's address, for use in messages. */
  String endpoint();

  /**
   * Registers a {@link Generation} under an id that was never used. Map tasks wait for this, and
   * fail if it throws. Calls for several generations may overlap.
   *
   * @return what executors need to reach it; it becomes {@link Generation#properties}
   */
  Map<String, String> register(int generationId, int maps, int partitions);

  /** Starts to delete a generation, without blocking. Tasks may still be writing to it. */
  void remove(int generationId);

  /** Deletes the application's remaining data, and stops every thread. */
  @Override
  void close();
}
