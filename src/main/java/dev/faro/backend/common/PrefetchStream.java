package dev.faro.backend.common;

import dev.faro.shim.Scala;
import dev.faro.util.Waits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.jspecify.annotations.Nullable;

/**
 * A bounded prefetch buffer through which a client thread streams data from a remote shuffle
 * service to a reduce task. If that thread fails, the task's read throws its failure.
 */
public final class PrefetchStream extends InputStream {
  private static final int MIN_CHUNK_BYTES = 4 << 10;
  private static final int MAX_CHUNK_BYTES = 256 << 10;
  private static final int CHUNKS = 8;

  interface Producer {
    void run() throws IOException, InterruptedException;
  }

  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final BlockingQueue<ByteBuffer> chunks = new ArrayBlockingQueue<>(CHUNKS);

  /**
   * The end marker, allocated in advance so that it can be queued even after an OutOfMemoryError.
   */
  private final ByteBuffer end = ByteBuffer.allocate(0);

  private volatile @Nullable Throwable failure;
  private volatile boolean finished;
  private volatile boolean closed;
  private ByteBuffer current = ByteBuffer.allocate(0);

  PrefetchStream(TaskContext task, ShuffleReadMetricsReporter metrics) {
    this.task = task;
    this.metrics = metrics;
  }

  /** Runs the producer on the calling thread, then ends the stream. */
  void fill(Producer producer) {
    try {
      producer.run();
    } catch (Throwable e) {
      failure = e;
    } finally {
      finished = true;
      // This only wakes the reader. If the queue is full, the reader is not waiting.
      boolean unused = chunks.offer(end);
    }
  }

  /**
   * Copies a stream into the pipe, until the stream ends or the reader closes the pipe. The
   * producer calls this.
   */
  public void copy(InputStream source, long estimatedBytes)
      throws IOException, InterruptedException {
    int size = (int) Math.max(MIN_CHUNK_BYTES, Math.min(MAX_CHUNK_BYTES, estimatedBytes / 2));
    while (!closed) {
      byte[] chunk = new byte[size];
      int length = source.readNBytes(chunk, 0, size);
      if (length > 0) {
        chunks.put(ByteBuffer.wrap(chunk, 0, length));
      }
      if (length < size) {
        return;
      }
      size = Math.min(MAX_CHUNK_BYTES, 2 * size);
    }
  }

  /** Copies bytes into the pipe, unless the reader closes it. The producer calls this. */
  public void copy(ByteBuffer source) throws InterruptedException {
    while (!closed && source.hasRemaining()) {
      byte[] chunk = new byte[Math.min(MAX_CHUNK_BYTES, source.remaining())];
      source.get(chunk);
      chunks.put(ByteBuffer.wrap(chunk));
    }
  }

  public boolean isClosed() {
    return closed;
  }

  @Override
  public int read() throws IOException {
    return advance() ? current.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (!advance()) {
      return -1;
    }
    int count = Math.min(length, current.remaining());
    current.get(target, offset, count);
    return count;
  }

  /**
   * Closes the pipe. Emptying the queue unblocks a waiting producer, which then sees that it is
   * closed.
   */
  @Override
  public void close() {
    closed = true;
    chunks.clear();
  }

  private boolean advance() throws IOException {
    while (!current.hasRemaining()) {
      if (closed) {
        throw new IOException("The read was closed");
      }
      if (finished && chunks.isEmpty()) {
        throwFailure();
        return false;
      }
      task.killTaskIfInterrupted();
      ByteBuffer next = poll();
      if (next != null) {
        current = next;
        metrics.incRemoteBytesRead(next.remaining());
      }
    }
    return true;
  }

  private @Nullable ByteBuffer poll() throws IOException {
    long start = System.nanoTime();
    try {
      return chunks.poll(Waits.KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Waits.interrupted("a remote shuffle service", e);
    } finally {
      metrics.incFetchWaitTime(Math.round((System.nanoTime() - start) / 1e6));
    }
  }

  private void throwFailure() throws IOException {
    Throwable cause = failure;
    if (cause instanceof IOException || cause instanceof InterruptedException) {
      throw new IOException(cause.toString(), cause);
    } else if (cause != null) {
      // An IOException counts as lost shuffle data, so any other failure is rethrown unchanged.
      throw Scala.raise(cause);
    }
  }
}
