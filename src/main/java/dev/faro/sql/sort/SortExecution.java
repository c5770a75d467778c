package dev.faro.sql.sort;

import dev.faro.operator.Operator;
import dev.faro.operator.RowIterator;
import dev.faro.operator.TableStream;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.Sort;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorExecution;
import dev.faro.sql.operator.OperatorInputs;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.DataType;

/**
 * Executes Faro's replacement for a {@code SortExec}: it creates each partition's {@link Sort}, and
 * updates the node's SQL metrics.
 */
final class SortExecution extends OperatorExecution {
  private static final long serialVersionUID = 1L;
  private static final String ROWS = "sortedRows";
  private static final String TIME = "sortTime";

  @Override
  protected Map<String, SQLMetric> newOwnMetrics(SparkContext spark) {
    return Map.of(
        ROWS, SQLMetrics.createMetric(spark, "rows sorted as columns"),
        TIME, SQLMetrics.createTimingMetric(spark, "sort time", -1));
  }

  @Override
  protected void report(Operator.Stats stats, Function<String, SQLMetric> metrics) {
    metrics.apply(ROWS).add(stats.inputRows());
    metrics.apply(TIME).add(TimeUnit.NANOSECONDS.toMillis(stats.nanos()));
  }

  @Override
  protected Factory factory(SparkPlan node) {
    List<DataType> types = OperatorInputs.typesOf(node);
    List<SortKey> keys =
        SortPlans.keysOf(Scala.list(((SortExec) node).sortOrder()), Scala.list(node.output()));
    return (task, input) -> new Sort(task, input, types, keys);
  }

  @Override
  protected RowIterator toRows(TableStream tables) {
    return RowIterator.ofUnsafeRows(tables);
  }
}
