package dev.faro.sql.operator;

import dev.faro.column.Table;
import dev.faro.operator.Operator;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.operator.spill.ParkedStream;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** The operator of one partition, from its start until it is read, released or its task ends. */
final class OperatorRun implements TableStream {
  private final TaskContext task;
  private final Consumer<Operator.Stats> report;

  /** What the operator has done and has not been reported. */
  private final AtomicReference<Operator.@Nullable Stats> unreported = new AtomicReference<>();

  /** The task keeps this run until it ends, and must not keep the rows of a read that was left. */
  private WeakReference<@Nullable RowIterator> rows = new WeakReference<>(null);

  /** Is emptied when the run is closed, for the same reason. */
  private final AtomicReference<@Nullable Operator> operator;

  private volatile boolean aborted;
  private boolean abandoned;
  private boolean weaklyHeld;
  private volatile @Nullable TableStream source;

  /** The thread that has read it since it started or was parked, if any has. */
  private volatile @Nullable Thread reader;

  OperatorRun(TaskContext task, Operator operator, Consumer<Operator.Stats> report) {
    this.task = task;
    this.operator = new AtomicReference<>(operator);
    this.source = operator;
    this.report = report;
  }

  @Override
  public @Nullable Table next() throws IOException {
    reader = Thread.currentThread();
    TableStream open = source;
    Table table = open == null ? null : open.next();
    if (aborted) {
      throw new IOException("The task ended before its output had been read");
    } else if (table == null) {
      close();
    } else if (weaklyHeld && open instanceof Operator running) {
      unreported.set(running.stats());
    }
    return table;
  }

  @Override
  public void close() {
    Operator open = operator.getAndSet(null);
    if (open == null) {
      return;
    }
    Objects.requireNonNull(source).close();
    source = null;
    open.close();
    unreported.set(null);
    report.accept(open.stats());
  }

  /**
   * Ends this run when its task ends.
   *
   * @param keep false if the garbage collector may take it once nobody can read it, since nothing
   *     else could free the batches of an operator that was left half read
   */
  void abortWithTask(boolean keep) {
    weaklyHeld = !keep;
    Supplier<@Nullable OperatorRun> run = keep ? () -> this : new WeakReference<>(this)::get;
    task.addTaskCompletionListener(new TaskEnd(run, unreported, report));
  }

  /**
   * Another thread, such as one that feeds Python, may still be reading. It must not take this for
   * the end of the data, or it would store a partial partition in a cache or a checkpoint.
   */
  private void abort() {
    aborted = isOpen();
    close();
  }

  /** Notes the reader of this run, and returns it. */
  RowIterator rows(RowIterator read) {
    rows = new WeakReference<>(read);
    return read;
  }

  /** A run that nobody has read holds nothing, and another thread may be inside a row. */
  void park() {
    if (!isOpen() || !Thread.currentThread().equals(reader)) {
      return;
    }
    reader = null;
    RowIterator read = rows.get();
    ParkedStream parked = new ParkedStream(task);
    try (TableStream rest = Objects.requireNonNull(source)) {
      source = parked;
      parked.fill(read == null ? null : read.takeUnread(), rest);
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  /** Spark's join keeps that row until its task ends, though Spark's sort has reused its page. */
  void dropLongLastRow() {
    RowIterator read = rows.get();
    if (read != null && abandoned) {
      read.dropLongLastRow();
    }
  }

  /** Also drops the table whose rows are being read, unless another thread reads them. */
  void abandon() {
    RowIterator read = rows.get();
    if (read != null && Thread.currentThread().equals(reader)) {
      abandoned = isOpen();
      read.close();
    }
    close();
  }

  private boolean isOpen() {
    return operator.get() != null;
  }

  private record TaskEnd(
      Supplier<@Nullable OperatorRun> run,
      AtomicReference<Operator.@Nullable Stats> unreported,
      Consumer<Operator.Stats> report)
      implements TaskCompletionListener {
    @Override
    public void onTaskCompletion(TaskContext task) {
      OperatorRun live = run.get();
      Operator.Stats stats = unreported.get();
      if (live != null) {
        live.abort();
      } else if (stats != null) {
        report.accept(stats);
      }
    }
  }
}
