package dev.faro.sql.operator;

import dev.faro.operator.Operator;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.OperatorRunner;
import org.jspecify.annotations.Nullable;

/**
 * The base class that executes one of Faro's plan nodes, such as its sort, for each partition of
 * the node's children. It starts an {@link Operator} on their tables, and when that ends it frees
 * it and reports its metrics. Each task deserializes a copy of its own.
 */
public abstract class OperatorExecution implements OperatorRunner {
  private static final long serialVersionUID = 1L;
  private static final String PEAK_MEMORY = "peakMemory";
  private static final String SPILL_SIZE = "spillSize";

  /** Starts the operator of one partition in its task, from one stream for each child. */
  protected interface Factory extends Serializable {
    Operator start(TaskContext task, List<TableStream> inputs);
  }

  private transient @Nullable OperatorRun latest;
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
  protected RowIterator toRows(TableStream tables) {
    return RowIterator.ofUnsafeRows(tables);
  }

  /** Whether the operator's memory is Spark's execution memory, which a spill can free. */
  protected boolean reservesMemory() {
    return holdsRows();
  }

  /** Whether the operator keeps rows from one batch to the next, and so may spill. */
  protected boolean holdsRows() {
    return true;
  }

  @Override
  public final scala.collection.immutable.Map<String, SQLMetric> newMetrics(SparkContext spark) {
    Map<String, SQLMetric> metrics = new HashMap<>(newOwnMetrics(spark));
    if (holdsRows()) {
      metrics.put(PEAK_MEMORY, SQLMetrics.createSizeMetric(spark, "peak memory", -1));
      metrics.put(SPILL_SIZE, SQLMetrics.createSizeMetric(spark, "spill size", -1));
    }
    return Scala.map(metrics);
  }

  @Override
  public RDD<TableStream> tables(SparkPlan node) {
    return run(node, TableStream.class, PartitionFunction::single);
  }

  @Override
  public final RDD<InternalRow> rows(SparkPlan node) {
    return run(node, InternalRow.class, run -> run.rows(toRows(run)));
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
    scala.collection.Iterator<T> of(OperatorRun run);
  }

  private <T> RDD<T> run(SparkPlan node, Class<T> type, Output<T> output) {
    Factory factory = factory(node);
    scala.collection.immutable.Map<String, SQLMetric> metrics = node.metrics();
    return PartitionFunction.map(
        OperatorInputs.tablesOfChildren(node),
        type,
        inputs -> {
          TaskContext task = TaskContext.get();
          OperatorRun run =
              new OperatorRun(
                  task,
                  factory.start(task, Scala.list(inputs.toList())),
                  stats -> reportAll(task, stats, metrics::apply));
          run.abortWithTask(reservesMemory());
          makeLatest(run);
          return output.of(run);
        });
  }

  private void reportAll(
      TaskContext task, Operator.Stats stats, Function<String, SQLMetric> metrics) {
    report(stats, metrics);
    if (holdsRows()) {
      metrics.apply(PEAK_MEMORY).add(stats.peakBytes());
      metrics.apply(SPILL_SIZE).add(stats.spilledBytes());
      task.taskMetrics().incPeakExecutionMemory(stats.peakBytes());
    }
  }

  private void makeLatest(OperatorRun run) {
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
}
