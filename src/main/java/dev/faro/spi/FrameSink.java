package dev.faro.spi;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Writes the output of one map task attempt to a backend, as frames (self-contained pieces of
 * shuffle blocks). One thread at a time calls {@link #write} any number of times, then {@link
 * #drain}, {@link #commit} and always {@link #close}.
 *
 * <p>A call that blocks must end soon after Spark kills the task, which does not always interrupt
 * it. A failure on another thread must be thrown by a later call. Once a call has thrown, only
 * {@code close} follows. A service that can no longer store the generation at all throws {@link
 * LostGenerationException}.
 */
public interface FrameSink extends AutoCloseable {
  /**
   * Stores one frame. Partitions come in any order, and each comes many times.
   *
   * @param frame backed by an array, and lent only until this returns
   */
  void write(int partition, ByteBuffer frame) throws IOException;

  /** Returns once every frame is stored, so that any later attempt could commit this one. */
  void drain() throws IOException;

  /**
   * Makes one drained attempt of this map the one that is read. With executor or object storage it
   * is always this sink's own. With a service it is the first that drained, and may be committed
   * repeatedly.
   *
   * @return with executor or object storage, what readers need to find the output, such as a port.
   *     It becomes {@link Block#reference}. The driver holds it for each map, so keep it short, and
   *     with executor storage the same for all of an executor's maps in a shuffle. A service
   *     returns nothing.
   */
  Optional<String> commit(MapAttempt winner) throws IOException;

  /** Returns how long calls have waited for the backend to catch up. */
  default long blockedNanos() {
    return 0;
  }

  /**
   * Returns the bytes that are written and not yet acknowledged, for metrics. Faro asks between
   * other calls.
   */
  default long bytesInFlight() {
    return 0;
  }

  /** Returns the requests that this sink has made to an object store so far. */
  default Requests requests() {
    return Requests.NONE;
  }

  /**
   * Releases all resources, and may be called repeatedly. Without a commit it aborts the attempt,
   * but a remote shuffle service must keep what was drained.
   */
  @Override
  void close() throws IOException;
}
