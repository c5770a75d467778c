package dev.faro.sql.aggregate;

import dev.faro.column.Table;
import dev.faro.operator.Operator;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.operator.aggregate.BufferMerge;
import dev.faro.operator.aggregate.HashAggregate;
import dev.faro.sql.operator.OperatorExecution;
import dev.faro.sql.operator.PartitionFunction;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.jspecify.annotations.Nullable;

/**
 * Executes Faro's replacement for a final {@code HashAggregateExec}: it creates each partition's
 * {@link HashAggregate}, and updates the node's SQL metrics.
 */
final class AggregateExecution extends OperatorExecution {
  private static final long serialVersionUID = 1L;
  private static final String OUTPUT_ROWS = "numOutputRows";
  private static final String ROWS = "mergedRows";
  private static final String TIME = "aggTime";
  private static final String SPILLED_TASKS = "numTasksFallBacked";

  private final int maxGroups;

  AggregateExecution(int maxGroups) {
    this.maxGroups = maxGroups;
  }

  /** Picks the node's results from the keys and buffers of its groups. */
  @Override
  public RDD<TableStream> tables(SparkPlan node) {
    List<Integer> results =
        IntStream.of(((FaroAggregateExec) node).resultColumns().get()).boxed().toList();
    SQLMetric outputRows = node.longMetric(OUTPUT_ROWS);
    return PartitionFunction.map(
        super.tables(node),
        TableStream.class,
        groups -> PartitionFunction.single(new Results(groups.next(), results, outputRows)));
  }

  @Override
  protected Map<String, SQLMetric> newOwnMetrics(SparkContext spark) {
    return Map.of(
        OUTPUT_ROWS, SQLMetrics.createMetric(spark, "number of output rows"),
        ROWS, SQLMetrics.createMetric(spark, "rows merged as columns"),
        TIME, SQLMetrics.createTimingMetric(spark, "time in aggregation build", -1),
        SPILLED_TASKS, SQLMetrics.createMetric(spark, "number of sort fallback tasks"));
  }

  @Override
  protected void report(Operator.Stats stats, Function<String, SQLMetric> metrics) {
    metrics.apply(ROWS).add(stats.inputRows());
    metrics.apply(TIME).add(TimeUnit.NANOSECONDS.toMillis(stats.nanos()));
    // Spark's metric also counts the tasks whose groups did not fit in memory.
    metrics.apply(SPILLED_TASKS).add(stats.spilledBytes() > 0 ? 1 : 0);
  }

  @Override
  protected Factory factory(SparkPlan node) {
    BufferMerge merge = AggregateFunctions.mergeOf((HashAggregateExec) node);
    return (task, inputs) -> new HashAggregate(task, inputs.get(0), merge, maxGroups);
  }

  /** The node computes its results from these rows, and passes none of them on. */
  @Override
  protected RowIterator toRows(TableStream tables) {
    return RowIterator.ofViews(tables);
  }

  private record Results(TableStream groups, List<Integer> columns, SQLMetric outputRows)
      implements TableStream {
    @Override
    public @Nullable Table next() throws IOException {
      Table table = groups.next();
      if (table == null) {
        return null;
      }
      outputRows.add(table.rows());
      return table.select(columns);
    }

    @Override
    public void close() {
      groups.close();
    }
  }
}
