package dev.faro.sql.rule;

import dev.faro.partition.Routings;
import dev.faro.shim.Scala;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.types.DoubleType;

/**
 * Recognizes a plan that gives the same rows each time that it runs. Only such a plan's keys can be
 * a filter, since a lost stage of it runs again after the other side has been filtered.
 */
final class RepeatableRows {
  private static final Set<Class<?>> OPERATORS =
      Set.of(
          BroadcastExchangeExec.class,
          BroadcastQueryStageExec.class,
          ExpandExec.class,
          FileSourceScanExec.class,
          GenerateExec.class,
          LocalTableScanExec.class,
          ProjectExec.class,
          RangeExec.class,
          ReusedExchangeExec.class,
          UnionExec.class);

  private RepeatableRows() {}

  static boolean comeFrom(PlanSite site) {
    return site.all().stream()
        .map(below -> below.node)
        .allMatch(
            node ->
                isRepeatable(node)
                    && Scala.list(node.expressions()).stream().allMatch(PlainScans::isPlain));
  }

  private static boolean isRepeatable(SparkPlan node) {
    if (node instanceof ShuffleExchangeExec) {
      return !Routings.isPositional(node.outputPartitioning());
    } else if (node instanceof BatchScanExec scan) {
      // These fix their files when they are planned. Others may read a database as it changes.
      return scan.scan() instanceof FileScan
          || scan.scan().getClass().getName().startsWith("org.apache.iceberg.");
    } else if (node instanceof BaseAggregateExec aggregate) {
      return Scala.list(aggregate.aggregateExpressions()).stream()
          .map(AggregateExpression::aggregateFunction)
          .allMatch(RepeatableRows::isExact);
    }
    return node instanceof BaseJoinExec
        || KeyTrace.isTransparent(node)
        || OPERATORS.contains(node.getClass());
  }

  private static boolean isExact(AggregateFunction function) {
    boolean rounds =
        (function instanceof Sum || function instanceof Average)
            && function.dataType() instanceof DoubleType;
    return !rounds && PartialAggregates.ORDER_FREE.contains(function.getClass());
  }
}
