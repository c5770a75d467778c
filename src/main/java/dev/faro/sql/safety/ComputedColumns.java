package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;

/** Finds the expressions from which a projection or an aggregate computes its output columns. */
final class ComputedColumns {
  private ComputedColumns() {}

  /** Returns an empty list for any other operator. */
  static List<NamedExpression> of(SparkPlan node) {
    if (node instanceof ProjectExec project) {
      return Scala.list(project.projectList());
    }
    return node instanceof BaseAggregateExec aggregate
        ? Scala.list(aggregate.resultExpressions())
        : List.of();
  }
}
