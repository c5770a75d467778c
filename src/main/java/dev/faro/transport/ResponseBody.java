package dev.faro.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The bytes of one reply, which the server takes only as fast as its client does. */
public interface ResponseBody extends AutoCloseable {
  /**
   * With larger chunks, a client would hold more than {@link ResponseStream#MAX_BUFFERED_BYTES}.
   */
  int CHUNK_BYTES = 256 << 10;

  /** Answers requests. */
  interface Opener {
    /**
     * Starts a reply.
     *
     * @param wake to be run, holding no lock, when a feed that had nothing has more or has ended
     * @throws IllegalArgumentException to refuse the request
     */
    ResponseBody open(ByteBuffer request, Runnable wake) throws IOException;
  }

  /** The next chunk, lent until the next call, or null if there is none now. */
  @Nullable ByteBuffer poll() throws IOException;

  /** Asked after {@link #poll} gave null: whether it always will. */
  boolean hasEnded();

  /** Called once, at the end or when the client has gone. */
  @Override
  void close();
}
