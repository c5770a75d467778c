package dev.faro.pipelined;

import dev.faro.column.RowView;
import dev.faro.column.Table;
import dev.faro.frame.FrameReader;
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

/** A reduce task of a pipelined shuffle. Each frame's records are given as soon as it comes. */
final class Consumer<K, C> extends AbstractIterator<Product2<K, C>>
    implements TaskCompletionListener {
  private final int shuffleId;
  private final int partition;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final Inbox inbox;
  private final FrameReader decoder = new FrameReader();
  private final Table table;
  private final RowView view;
  private final Function<UnsafeRow, Product2<?, ?>> unpacker;
  private @Nullable Progress progress;
  private @Nullable IOException failure;
  private int next;
  private int blockStart;
  private int blockEnd;

  private Consumer(
      PipelinedHandle shuffle,
      int partition,
      LaneHub node,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    this.shuffleId = shuffle.shuffleId();
    this.partition = partition;
    this.task = task;
    this.metrics = metrics;
    this.inbox = new Inbox(shuffle, partition, node, task, metrics);
    this.table = new Table(shuffle.layout.types());
    this.view = new RowView(table.columns().size());
    this.unpacker = shuffle.layout.newUnpacker();
  }

  static <K, C> Consumer<K, C> open(
      PipelinedHandle shuffle,
      int partition,
      LaneHub node,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    Consumer<K, C> consumer = new Consumer<>(shuffle, partition, node, task, metrics);
    task.addTaskCompletionListener(consumer);
    return consumer;
  }

  @Override
  public boolean hasNext() {
    boolean more = true;
    while (more && next == table.rows()) {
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
    if (next == blockEnd) {
      blockStart = next;
      blockEnd = next + view.load(table, next, table.rows());
    }
    return (Product2<K, C>) unpacker.apply(view.loaded(next++ - blockStart));
  }

  /** A task that needs no more records takes the rest all the same, or its producers would wait. */
  @Override
  public void onTaskCompletion(TaskContext completed) {
    try (inbox;
        decoder) {
      for (boolean more = !task.isFailed() && !task.isInterrupted(); more; ) {
        more = receive();
      }
      task.taskMetrics().mergeShuffleReadMetrics();
    }
  }

  /** Replaces the table's rows with the next frame's, or returns false after the last. */
  private boolean receive() {
    table.clear();
    next = 0;
    blockEnd = 0;
    // Asking again after a failure must not look like the end.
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
    if (progress == null) {
      progress = new Progress(partition, inbox.producers());
    }
    if (progress.isComplete()) {
      return false;
    }
    FrameReader.Frame frame = decoder.next(new ByteArrayInputStream(inbox.take()));
    if (frame == null) {
      throw new IOException("a frame is empty");
    }
    progress.record(frame.header());
    decoder.decode(frame, table);
    metrics.incRecordsRead(table.rows());
    return true;
  }
}
