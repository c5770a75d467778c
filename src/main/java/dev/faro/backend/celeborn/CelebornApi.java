package dev.faro.backend.celeborn;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Declares the calls that Faro makes to Celeborn's client, in JDK types only, so that the rest of
 * the backend loads without that client. Any call may block for minutes, and may swallow an
 * interrupt.
 */
public interface CelebornApi {
  /** Identifies one map task attempt by the numbers that Celeborn uses. */
  record Attempt(int shuffleId, int mapId, int attemptId, int maps, int partitions) {}

  /** Returns the class loader of Celeborn's client. */
  default ClassLoader loader() {
    return getClass().getClassLoader();
  }

  /** Starts the driver's part, which reserves slots and commits files. */
  Lifecycle startLifecycle(String appId, Map<String, String> settings);

  /** Connects an executor to a {@link Lifecycle#address}. */
  Client connect(Map<String, String> address, Map<String, String> settings);

  /** Stands for Celeborn's {@code LifecycleManager}, which runs on the driver. */
  interface Lifecycle {
    /** This key of the address gives the driver's host. */
    String HOST = "host";

    Map<String, String> address();

    /**
     * Says why the cluster cannot take a shuffle, if it cannot. The text follows the masters'
     * address in a message.
     */
    Optional<String> outage();

    /**
     * Registers the callback for when the master stops this application's writes because it is over
     * its quota. The callback is told only of shuffles that were passed to {@link Client#announce}.
     *
     * @return false if the settings do not ask for that, or the client is older than 0.6
     */
    boolean onQuotaInterrupt(BiConsumer<Integer, String> cancel);

    void unregister(int shuffleId, boolean announced);

    void stop();
  }

  /**
   * Stands for Celeborn's {@code ShuffleClient}. Calls for one attempt must not overlap, except for
   * {@link #release}.
   */
  interface Client {
    /** Copies one batch and starts to send it. A retry would store it twice. */
    void push(Attempt attempt, int partition, byte[] bytes, int offset, int length)
        throws IOException;

    /** As {@link #push}, but the batch waits to share a request with others for its worker. */
    void merge(Attempt attempt, int partition, byte[] bytes, int offset, int length)
        throws IOException;

    /** Sends what is waiting, and returns when everything has been acknowledged. */
    void drain(Attempt attempt) throws IOException;

    /**
     * Commits a drained attempt as its map task's output. Only the first call for a map takes
     * effect.
     */
    void commit(Attempt attempt) throws IOException;

    /** Drops an attempt's state, and fails any call that is waiting on it. */
    void release(Attempt attempt);

    /**
     * Reads the committed attempts' batches for one partition. Data that is lost may read as empty.
     *
     * @param endMap exclusive, or {@link Integer#MAX_VALUE} for the whole file from map 0
     * @param taskAttempt picks which replica is tried first
     * @throws IOException only if the data cannot be read; the same holds for the stream
     */
    InputStream read(int shuffleId, int partition, int startMap, int endMap, int taskAttempt)
        throws IOException;

    /**
     * Makes the lifecycle manager issue its next shuffle id, which must equal this one. It counts
     * from 0.
     */
    void announce(int shuffleId);

    void forget(int shuffleId);

    void close();
  }
}
