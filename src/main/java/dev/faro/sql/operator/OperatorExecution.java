package dev.faro.sql.operator;

import dev.faro.column.Table;
import dev.faro.operator.Operator;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.operator.spill.ParkedStream;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.OperatorRunner;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * The base class that executes one of Faro's plan nodes, such as its sort, for each partition of
 * the node's child. It starts an {@link Operator} on the child's tables, and when that ends it
 * frees it and reports its metrics. Each task deserializes a copy of its own.
 */
public abstract class OperatorExecution implements OperatorRunner {
  private static final long serialVersionUID = 1L;
  private static final String PEAK_MEMORY = "peakMemory";
  private static final String SPILL_SIZE = "spillSize";

  /** Starts the operator of one partition, in its task. */
  protected interface Factory extends Serializable {
    Operator start(TaskContext task, TableStream input);
  }

  private transient @Nullable Run latest;
  private transient boolean latestReleased;

  /** Whether the task has opened a partition while an earlier one could still be read. */
  private transient boolean overlapping;

  /** The node's metrics beside its peak memory and spill size, by the keys of Spark's own node. */
  protected abstract Map<String, SQLMetric> newOwnMetrics(SparkContext spark);

  /** Adds what one partition's operator has done to those metrics. */
  protected abstract void report(Operator.Stats stats, Function<String, SQLMetric> metrics);

  /** Is called on the driver. */
  protected abstract Factory factory(SparkPlan node);

  /** How the node wants the operator's output as rows. */
  protected abstract RowIterator toRows(TableStream tables);

  @Override
  public final scala.collection.immutable.Map<String, SQLMetric> newMetrics(SparkContext spark) {
    Map<String, SQLMetric> metrics = new HashMap<>(newOwnMetrics(spark));
    metrics.put(PEAK_MEMORY, SQLMetrics.createSizeMetric(spark, "peak memory", -1));
    metrics.put(SPILL_SIZE, SQLMetrics.createSizeMetric(spark, "spill size", -1));
    return Scala.map(metrics);
  }

  @Override
  public RDD<TableStream> tables(SparkPlan node) {
    return run(node, TableStream.class, PartitionFunction::single);
  }

  @Override
  public final RDD<InternalRow> rows(SparkPlan node) {
    return run(node, InternalRow.class, Run::rows);
  }

  /**
   * Spark does not say which partition is meant. If it may be another than the latest, that one's
   * rows are moved to disk, where Spark's sort would drop them. A join that has ended calls this
   * again each time that it is asked for a row.
   */
  @Override
  public final void release() {
    if (latest == null || latestReleased) {
      return;
    }
    latestReleased = true;
    if (overlapping) {
      latest.park();
    } else {
      latest.abandon();
    }
  }

  private interface Output<T> extends Serializable {
    scala.collection.Iterator<T> of(Run run);
  }

  private <T> RDD<T> run(SparkPlan node, Class<T> type, Output<T> output) {
    Factory factory = factory(node);
    scala.collection.immutable.Map<String, SQLMetric> metrics = node.metrics();
    return PartitionFunction.map(
        OperatorInputs.tablesOf(node.children().head()),
        type,
        input -> {
          TaskContext task = TaskContext.get();
          Run run = new Run(task, factory.start(task, input.next()), metrics::apply);
          task.addTaskCompletionListener((TaskCompletionListener) ended -> run.abort());
          makeLatest(run);
          return output.of(run);
        });
  }

  private void makeLatest(Run run) {
    if (latest != null && !latestReleased) {
      overlapping = true;
    } else if (latest != null && overlapping) {
      // Its join may have read more of it since it was parked.
      latest.park();
    } else if (latest != null) {
      latest.dropLongLastRow();
    }
    latest = run;
    latestReleased = false;
  }

  /** The operator of one partition. */
  private final class Run implements TableStream {
    private final TaskContext task;
    private final Operator operator;
    private final Function<String, SQLMetric> metrics;

    /**
     * The task keeps this run until it ends, and must not keep the rows of a read that was left.
     */
    private WeakReference<@Nullable RowIterator> rows = new WeakReference<>(null);

    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile boolean aborted;
    private boolean abandoned;
    private volatile TableStream source;

    /** The thread that has read it since it started or was parked, if any has. */
    private volatile @Nullable Thread reader;

    Run(TaskContext task, Operator operator, Function<String, SQLMetric> metrics) {
      this.task = task;
      this.operator = operator;
      this.source = operator;
      this.metrics = metrics;
    }

    @Override
    public @Nullable Table next() throws IOException {
      reader = Thread.currentThread();
      Table table = source.next();
      if (table == null) {
        if (aborted) {
          throw new IOException("The task ended before its output had been read");
        }
        close();
      }
      return table;
    }

    @Override
    public void close() {
      if (closed.getAndSet(true)) {
        return;
      }
      source.close();
      operator.close();
      Operator.Stats stats = operator.stats();
      report(stats, metrics);
      metrics.apply(PEAK_MEMORY).add(stats.peakBytes());
      metrics.apply(SPILL_SIZE).add(stats.spilledBytes());
      task.taskMetrics().incPeakExecutionMemory(stats.peakBytes());
    }

    /**
     * Another thread, such as one that feeds Python, may still be reading. It must not take this
     * for the end of the data, or it would store a partial partition in a cache or a checkpoint.
     */
    void abort() {
      aborted = !closed.get();
      close();
    }

    RowIterator rows() {
      RowIterator read = toRows(this);
      rows = new WeakReference<>(read);
      return read;
    }

    /** A run that nobody has read holds nothing, and another thread may be inside a row. */
    void park() {
      if (closed.get() || !Thread.currentThread().equals(reader)) {
        return;
      }
      reader = null;
      RowIterator read = rows.get();
      ParkedStream parked = new ParkedStream(task);
      try (TableStream rest = source) {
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
        abandoned = !closed.get();
        read.close();
      }
      close();
    }
  }
}
