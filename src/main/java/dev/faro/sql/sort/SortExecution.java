package dev.faro.sql.sort;

import dev.faro.operator.Operator;
import dev.faro.operator.ProjectedTables;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.CopiedGroups;
import dev.faro.operator.sort.GroupStep;
import dev.faro.operator.sort.Sort;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import dev.faro.sql.operator.OperatorExecution;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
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

  private final boolean groupsAreCopied;

  /**
   * @param groupsAreCopied whether its reader holds all rows of a key, which must be columns
   */
  SortExecution(boolean groupsAreCopied) {
    this.groupsAreCopied = groupsAreCopied;
  }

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
    List<Attribute> input = Scala.list(node.output());
    int columns = input.size();
    // A computed key is sorted as one more column.
    List<Expression> fields = new ArrayList<>();
    for (Attribute column : input) {
      fields.add(new BoundReference(fields.size(), column.dataType(), column.nullable()));
    }
    List<SortKey> keys = new ArrayList<>();
    for (SortOrder key : Columns.bindAll(Scala.list(((SortExec) node).sortOrder()), input)) {
      if (key.child() instanceof BoundReference) {
        keys.add(SortKey.of(key));
      } else {
        keys.add(SortKey.of(key, fields.size()));
        fields.add(key.child());
      }
    }
    List<DataType> types = fields.stream().map(Expression::dataType).toList();
    boolean copied = groupsAreCopied;
    return (task, inputs) ->
        fields.size() == columns
            ? new Sort(
                task,
                inputs.get(0),
                types,
                keys,
                copied ? new CopiedGroups(types, keys) : GroupStep.NONE)
            : new Sort(
                task,
                new ProjectedTables(inputs.get(0), columns, fields),
                types,
                keys,
                GroupStep.keeping(columns));
  }
}
