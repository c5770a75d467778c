package dev.faro.api;

import dev.faro.exchange.read.MessageStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/**
 * One reduce task's rows as a standard Arrow IPC stream: the schema, record batches and the end
 * mark, which comes only once every frame has been accounted for. Any thread may read it until the
 * task ends.
 */
public final class ArrowStream implements ReadableByteChannel {
  private final MessageStream stream;

  ArrowStream(MessageStream stream) {
    this.stream = stream;
  }

  /**
   * Copies the next bytes to a buffer, which may be direct.
   *
   * @return how many, which is at least one if it has room, or -1 at the end
   * @throws IOException if data is lost. The task then fails, whatever the caller does, and Spark
   *     computes the data again.
   */
  @Override
  public int read(ByteBuffer target) throws IOException {
    return stream.read(target);
  }

  @Override
  public boolean isOpen() {
    return stream.isOpen();
  }

  /** Optional: the end of the task releases everything. */
  @Override
  public void close() {
    stream.close();
  }
}
