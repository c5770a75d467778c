package dev.faro.exchange.read;

import dev.faro.column.Table;
import dev.faro.config.Encoding;
import dev.faro.encoding.arrow.ArrowOutput;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.FetchFailedException;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.TaskFailureListener;
import org.jspecify.annotations.Nullable;

/** Gives one reduce task's read as an Arrow IPC stream, which any thread may read. */
public final class MessageStream {
  private final ReduceReader reader;
  private final TaskContext task;
  private ArrowOutput output = new ArrowOutput();
  private ByteBuffer pending;
  private boolean ended;
  private boolean closed;
  private volatile boolean taskFailed;
  private @Nullable Throwable failure;

  private MessageStream(ReduceReader reader, TaskContext task) {
    this.reader = reader;
    this.task = task;
    this.pending = ArrowOutput.schemaMessage(reader.spec().schema());
  }

  static MessageStream open(ReduceReader reader) {
    TaskContext task = TaskContext.get();
    MessageStream stream = new MessageStream(reader, task);
    task.addTaskFailureListener((TaskFailureListener) (failed, cause) -> stream.taskFailed = true);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> stream.endWithTask());
    return stream;
  }

  /** Copies bytes, at least one if there is room, and returns how many, or -1 at the end. */
  public synchronized int read(ByteBuffer target) throws IOException {
    if (closed) {
      throw new ClosedChannelException();
    }
    if (!pending.hasRemaining()) {
      if (ended) {
        return -1;
      }
      advance();
    }
    int count = Math.min(target.remaining(), pending.remaining());
    target.put(pending.slice(pending.position(), count));
    pending.position(pending.position() + count);
    return count;
  }

  public synchronized boolean isOpen() {
    return !closed;
  }

  public synchronized void close() {
    closed = true;
    pending = ByteBuffer.allocate(0);
    releaseBuffers();
  }

  private void advance() throws IOException {
    if (failure == null) {
      try {
        ByteBuffer batch = nextBatch();
        ended = batch == null;
        pending = batch == null ? ArrowOutput.endOfStream() : batch;
        if (ended) {
          releaseBuffers();
        }
        return;
      } catch (Throwable e) {
        failure = e;
        // Spark notes this by itself only on the task's own thread.
        if (e instanceof FetchFailedException lost) {
          task.setFetchFailed(lost);
        }
      }
    }
    throw new IOException(failure.getMessage(), failure);
  }

  /** The task's listeners keep this stream, which would keep its read and its largest batch. */
  private void releaseBuffers() {
    reader.close();
    output = new ArrowOutput();
  }

  private @Nullable ByteBuffer nextBatch() {
    if (reader.spec().options().encoding() == Encoding.ARROW) {
      return reader.nextMessage();
    }
    Table table = reader.next();
    return table == null ? null : output.batchMessage(table);
  }

  /** An engine that took a failure for the end must not give a short result. */
  private synchronized void endWithTask() {
    closed = true;
    if (failure != null && !taskFailed) {
      throw Scala.raise(failure);
    }
  }
}
