package dev.faro.pipelined;

import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import dev.faro.encoding.TableDecoder;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameReader;
import dev.faro.frame.Payload;
import dev.faro.shim.Scala;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.AbstractIterator;

/**
 * The iterator over the input of a pipelined shuffle's reduce task (a consumer), which returns each
 * frame's records as soon as the frame arrives.
 */
final class PipelinedReader<K, C> extends AbstractIterator<Product2<K, C>>
    implements TaskCompletionListener {
  private final int shuffleId;
  private final int partition;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final IncomingFrames incoming;
  private final FrameReader reader;
  private final TableDecoder decoder = new TableDecoder(Payload.MAX_BYTES);
  private final Table table;
  private final RowCursor cursor;
  private final Function<UnsafeRow, Product2<?, ?>> unpacker;
  private @Nullable SequenceCheck sequence;
  private @Nullable IOException failure;

  private PipelinedReader(
      PipelinedHandle shuffle,
      int partition,
      PipelinedExecutor executor,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    this.shuffleId = shuffle.shuffleId();
    this.partition = partition;
    this.task = task;
    this.metrics = metrics;
    this.incoming = new IncomingFrames(shuffle, partition, executor, task, metrics);
    this.reader = new FrameReader(Payload.MAX_BYTES, shuffle.sealKey());
    this.table = new Table(shuffle.layout.types());
    this.cursor = new RowCursor(table.columns().size());
    this.unpacker = shuffle.layout.newUnpacker();
  }

  static <K, C> PipelinedReader<K, C> open(
      PipelinedHandle shuffle,
      int partition,
      PipelinedExecutor executor,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    PipelinedReader<K, C> consumer =
        new PipelinedReader<>(shuffle, partition, executor, task, metrics);
    task.addTaskCompletionListener(consumer);
    return consumer;
  }

  @Override
  public boolean hasNext() {
    boolean more = true;
    while (more && !cursor.hasNext(table)) {
      more = receive();
    }
    return more;
  }

  @Override
  @SuppressWarnings("unchecked") // They are the producers' records.
  public Product2<K, C> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return (Product2<K, C>) unpacker.apply(cursor.next(table));
  }

  /**
   * Drains the remaining frames if the task stopped reading early, since the map tasks would
   * otherwise wait for it.
   */
  @Override
  public void onTaskCompletion(TaskContext completed) {
    try (incoming;
        reader) {
      for (boolean more = !task.isFailed() && !task.isInterrupted(); more; ) {
        more = receive();
      }
      task.taskMetrics().mergeShuffleReadMetrics();
    }
  }

  /** Replaces the table's rows with the next frame's, or returns false after the last. */
  private boolean receive() {
    table.clear();
    cursor.rewind();
    // Keep throwing after a failure, so that a later call cannot look like the end of the input.
    if (failure == null) {
      try {
        return decodeNext();
      } catch (IOException | IllegalArgumentException e) {
        failure =
            new IOException(
                "Faro cannot read pipelined shuffle %d: %s".formatted(shuffleId, e.getMessage()),
                e);
      }
    }
    task.killTaskIfInterrupted();
    throw Scala.raise(failure);
  }

  private boolean decodeNext() throws IOException {
    if (sequence == null) {
      sequence = new SequenceCheck(partition, incoming.producers());
    }
    if (sequence.isComplete()) {
      return false;
    }
    Frame frame = reader.next(new ByteArrayInputStream(incoming.take()));
    if (frame == null) {
      throw new IOException("a frame is empty");
    }
    sequence.record(frame.header());
    decoder.decode(frame, table);
    metrics.incRecordsRead(table.rows());
    return true;
  }
}
