package dev.faro.pipelined;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The frames that one executor, local or remote, sends in order to one reduce task of a pipelined
 * shuffle. The queue itself never ends; instead, each map task marks its last frame.
 */
interface FrameQueue extends AutoCloseable {
  /** Returns the next frame, or null if none is ready. The subscriber is woken when one arrives. */
  byte @Nullable [] poll() throws IOException;

  /** Closes the queue. This may be called more than once. */
  @Override
  void close();
}
