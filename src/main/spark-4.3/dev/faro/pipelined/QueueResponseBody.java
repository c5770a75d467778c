package dev.faro.pipelined;

import dev.faro.transport.ResponseBody;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Streams one queued partition of a pipelined shuffle to a reduce task on another executor, as an
 * Arrow Flight response. Each frame is preceded by its length, and a chunk holds whatever frames
 * are waiting.
 */
final class QueueResponseBody implements ResponseBody {
  private static final int FIRST_CHUNK_BYTES = 1 << 10;

  private final PartitionQueue queue;
  private ByteBuffer chunk = ByteBuffer.allocate(FIRST_CHUNK_BYTES);
  private ByteBuffer frame = ByteBuffer.allocate(0);

  QueueResponseBody(PartitionQueue queue) {
    this.queue = queue;
  }

  @Override
  public @Nullable ByteBuffer poll() throws IOException {
    if (frame.hasRemaining() && chunk.capacity() < CHUNK_BYTES) {
      chunk = ByteBuffer.allocate(Math.min(CHUNK_BYTES, 4 * chunk.capacity()));
    }
    chunk.clear();
    while (chunk.remaining() > Integer.BYTES && (frame.hasRemaining() || startFrame())) {
      int count = Math.min(chunk.remaining(), frame.remaining());
      chunk.put(frame.array(), frame.position(), count);
      frame.position(frame.position() + count);
    }
    return chunk.position() == 0 ? null : chunk.flip();
  }

  @Override
  public boolean hasEnded() {
    return false;
  }

  @Override
  public void close() {
    queue.close();
  }

  private boolean startFrame() throws IOException {
    byte[] next = queue.poll();
    if (next != null) {
      frame = ByteBuffer.wrap(next);
      chunk.putInt(next.length);
    }
    return next != null;
  }
}
