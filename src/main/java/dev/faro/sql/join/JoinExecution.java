package dev.faro.sql.join;

import dev.faro.operator.Operator;
import dev.faro.operator.join.JoinSpec;
import dev.faro.operator.join.MergeJoin;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import dev.faro.sql.operator.OperatorExecution;
import dev.faro.sql.operator.OperatorInputs;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/**
 * Executes Faro's replacement for a {@code SortMergeJoinExec}: it creates each partition's {@link
 * MergeJoin}, and updates the node's SQL metrics.
 */
final class JoinExecution extends OperatorExecution {
  private static final long serialVersionUID = 1L;
  private static final String OUTPUT_ROWS = "numOutputRows";

  private final JoinSpec.Kind kind;

  JoinExecution(JoinSpec.Kind kind) {
    this.kind = kind;
  }

  @Override
  protected Map<String, SQLMetric> newOwnMetrics(SparkContext spark) {
    return Map.of(OUTPUT_ROWS, SQLMetrics.createMetric(spark, "rows joined as columns"));
  }

  @Override
  protected void report(Operator.Stats stats, Function<String, SQLMetric> metrics) {
    metrics.apply(OUTPUT_ROWS).add(stats.outputRows());
  }

  @Override
  protected Factory factory(SparkPlan node) {
    SortMergeJoinExec join = (SortMergeJoinExec) node;
    JoinSpec spec =
        new JoinSpec(
            kind,
            inputOf(join.left(), Scala.list(join.leftKeys())),
            inputOf(join.right(), Scala.list(join.rightKeys())));
    return (task, inputs) -> new MergeJoin(task, inputs.get(0), inputs.get(1), spec);
  }

  @Override
  protected boolean reservesMemory() {
    return false;
  }

  private static JoinSpec.Input inputOf(SparkPlan side, List<Expression> keys) {
    return new JoinSpec.Input(
        OperatorInputs.typesOf(side),
        Columns.bindAll(keys, Scala.list(side.output())).stream()
            .map(key -> ((BoundReference) key).ordinal())
            .toList());
  }
}
