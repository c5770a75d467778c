package dev.faro.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The body of one Arrow Flight response, which the server pulls in chunks only as fast as the
 * client reads them.
 */
public interface ResponseBody extends AutoCloseable {
  /**
   * The largest chunk. With larger ones, a client would hold more than {@link
   * ResponseStream#MAX_BUFFERED_BYTES}.
   */
  int CHUNK_BYTES = 256 << 10;

  /** Opens the response body for each request that a server receives. */
  interface Opener {
    /**
     * Starts a response.
     *
     * @param wake must be run, with no lock held, when a body that had no chunk ready has one or
     *     has ended
     * @throws IllegalArgumentException to refuse the request
     */
    ResponseBody open(ByteBuffer request, Runnable wake) throws IOException;
  }

  /** Returns the next chunk, which is valid until the next call, or null if none is ready. */
  @Nullable ByteBuffer poll() throws IOException;

  /**
   * Whether no more chunks will come. This is called only after {@link #poll} has returned null.
   */
  boolean hasEnded();

  /** Releases the body. This is called once, when the response ends or the client disconnects. */
  @Override
  void close();
}
