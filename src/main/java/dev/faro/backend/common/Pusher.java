package dev.faro.backend.common;

import dev.faro.spi.MapAttempt;
import java.io.IOException;

/**
 * Pushes the output of one map attempt through the client of a remote shuffle service. Its methods
 * are called one at a time, except for {@link #release}.
 */
public interface Pusher {
  /** Pushes whole frames. The array is valid only until this returns. */
  void push(int partition, byte[] bytes, int offset, int length) throws IOException;

  /** Ends a run of pushes, which the client may send together in one request. */
  default void endRun() throws IOException {}

  /**
   * Returns how many pushed bytes the service has not yet acknowledged. This is called between the
   * other calls.
   */
  default long unacknowledgedBytes() {
    return 0;
  }

  void drain() throws IOException;

  void commit(MapAttempt winner) throws IOException;

  /**
   * Releases the attempt's resources. Any thread may call this, more than once. A {@link #drain}
   * that it cuts short may appear to succeed.
   */
  void release();

  boolean isReleased();
}
