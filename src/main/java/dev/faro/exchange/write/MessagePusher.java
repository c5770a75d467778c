package dev.faro.exchange.write;

import dev.faro.column.Table;
import dev.faro.encoding.arrow.ArrowInput;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.frame.CorruptFrameException;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Writes the Arrow IPC messages that a native engine pushes, from any thread, as one map task's
 * output. Each batch is decoded once, to reject it in this task if it is malformed and to learn its
 * size as rows, and is then sent as it came.
 */
public final class MessagePusher implements AutoCloseable {
  private final ExchangeSpec spec;
  private final FrameCutter cutter;
  private final TaskContext task;
  private final ArrowInput input;
  private final Table table;
  private int[] perRow = new int[0];
  private @Nullable Throwable failure;
  private boolean closed;

  MessagePusher(ExchangeSpec spec, FrameCutter cutter, TaskContext task) {
    this.spec = spec;
    this.cutter = cutter;
    this.task = task;
    this.input = new ArrowInput(spec.schema());
    this.table = new Table(spec.types());
  }

  public synchronized void push(int partition, ByteBuffer messages) throws IOException {
    if (closed) {
      throw new IllegalStateException(
          "This map task has ended. Wait for every push before the producer returns.");
    }
    if (failure != null) {
      throw new IOException("An earlier push failed: " + failure, failure);
    }
    try {
      task.killTaskIfInterrupted();
      write(partition, messages);
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  public boolean isCancelled() {
    return task.isInterrupted() || task.isCompleted();
  }

  /**
   * Returns the error of the first failed push, if any, which explains more than the error that the
   * engine made of it.
   */
  synchronized Throwable causeOf(Throwable engineFailure) {
    return failure == null ? engineFailure : failure;
  }

  /** Closes the pusher, and throws if any push failed, even if the engine ignored that failure. */
  synchronized void finish() {
    close();
    if (failure != null) {
      throw Scala.raise(failure);
    }
  }

  /** Waits for a push that is under way, and refuses later ones. */
  @Override
  public synchronized void close() {
    closed = true;
  }

  private void write(int partition, ByteBuffer messages) throws IOException {
    if (partition < 0 || partition >= spec.partitions()) {
      throw new IllegalArgumentException(
          "The partition is %d, but it must be from 0 to %d."
              .formatted(partition, spec.partitions() - 1));
    }
    for (ByteBuffer batch = next(messages); batch != null; batch = next(messages)) {
      if (perRow.length < table.rows()) {
        perRow = new int[table.rows()];
      }
      Arrays.fill(perRow, 0, table.rows(), partition);
      cutter.addToChecksum(table, 0, perRow);
      table.measureRows(perRow);
      cutter.writeEncoded(partition, batch, table, perRow);
    }
  }

  private @Nullable ByteBuffer next(ByteBuffer messages) {
    try {
      return input.nextBatch(messages, table);
    } catch (CorruptFrameException e) {
      throw new IllegalArgumentException(
          "Faro cannot take these bytes: %s. Push whole, uncompressed Arrow IPC messages for the schema %s."
              .formatted(e.getMessage(), spec.schema().catalogString()),
          e);
    }
  }
}
