package dev.faro.api;

import dev.faro.exchange.read.MessageStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/**
 * One reduce task's input as a standard Arrow IPC stream: the schema, the record batches and the
 * end-of-stream marker. The marker comes only after Faro has verified that no data is missing. Any
 * thread may read the stream until the task ends.
 */
public final class ArrowStream implements ReadableByteChannel {
  private final MessageStream stream;

  ArrowStream(MessageStream stream) {
    this.stream = stream;
  }

  /**
   * Copies the next bytes to a buffer, which may be direct.
   *
   * @return the number of bytes copied, which is at least one if the buffer has room, or -1 at the
   *     end of the stream
   * @throws IOException if shuffle data is lost. The task then fails, even if the caller catches
   *     this, and Spark recomputes the data.
   */
  @Override
  public int read(ByteBuffer target) throws IOException {
    return stream.read(target);
  }

  @Override
  public boolean isOpen() {
    return stream.isOpen();
  }

  /** Closes the stream. This is optional, since the end of the task releases everything. */
  @Override
  public void close() {
    stream.close();
  }
}
