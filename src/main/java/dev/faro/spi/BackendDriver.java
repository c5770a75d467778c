package dev.faro.spi;

import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The driver half of a backend that stores frames away from executors. Any thread may call it. */
public interface BackendDriver extends AutoCloseable {
  /**
   * Asks the service whether it can take a shuffle now, and says why not. This may block: Faro
   * interrupts it after {@code spark.faro.backend.probeTimeout}.
   */
  Optional<String> outage();

  /**
   * Asked when {@link #outage} has run out of time: whether another of the service's masters is up,
   * and may yet answer. If so, Faro waits on, for {@code spark.faro.backend.failoverTimeout}.
   */
  default boolean hasStandby() {
    return false;
  }

  /**
   * Takes what to call, with a generation's id and the reason, when the service demands that its
   * writing stop. Faro then cancels the stage. This comes before any other call.
   */
  default void onStopDemand(BiConsumer<Integer, String> cancel) {}

  /** The service's address, for messages. */
  String endpoint();

  /**
   * Opens a generation under an id that was never used. Map tasks wait for this, and fail if it
   * throws. Calls for several generations may overlap.
   *
   * @return what executors need to reach it; it becomes {@link Generation#properties}
   */
  Map<String, String> register(int generationId, int maps, int partitions);

  /** Starts to delete a generation, without blocking. Tasks may still be writing to it. */
  void remove(int generationId);

  /** Deletes what is left, and ends every thread. */
  @Override
  void close();
}
