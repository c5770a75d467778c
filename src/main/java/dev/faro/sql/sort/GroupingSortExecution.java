package dev.faro.sql.sort;

import dev.faro.operator.Operator;
import dev.faro.sql.operator.OperatorExecution;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/**
 * The base class that executes Faro's top-k and its sort aggregate, and updates their SQL metrics.
 */
public abstract class GroupingSortExecution extends OperatorExecution {
  private static final long serialVersionUID = 1L;
  private static final String OUTPUT_ROWS = "numOutputRows";
  private static final String ROWS = "reducedRows";
  private static final String BYPASSED_ROWS = "bypassedRows";
  private static final String TIME = "sortTime";

  private final String rowsLabel;

  /**
   * @param rowsLabel what the SQL tab calls the rows that were sorted
   */
  protected GroupingSortExecution(String rowsLabel) {
    this.rowsLabel = rowsLabel;
  }

  @Override
  protected final Map<String, SQLMetric> newOwnMetrics(SparkContext spark) {
    return Map.of(
        OUTPUT_ROWS, SQLMetrics.createMetric(spark, "number of output rows"),
        ROWS, SQLMetrics.createMetric(spark, rowsLabel),
        BYPASSED_ROWS, SQLMetrics.createMetric(spark, "rows passed on unsorted"),
        TIME, SQLMetrics.createTimingMetric(spark, "sort time", -1));
  }

  @Override
  protected final void report(Operator.Stats stats, Function<String, SQLMetric> metrics) {
    metrics.apply(OUTPUT_ROWS).add(stats.outputRows());
    metrics.apply(ROWS).add(stats.inputRows());
    metrics.apply(BYPASSED_ROWS).add(stats.bypassedRows());
    metrics.apply(TIME).add(TimeUnit.NANOSECONDS.toMillis(stats.nanos()));
  }
}
