package dev.faro.comet;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.comet.CometPlan;
import org.apache.spark.sql.execution.ExecSubqueryExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VariantType;

/**
 * Finds the exchanges whose strings may not be valid UTF-8, which Comet must not read. Spark keeps
 * invalid bytes as they are, but Comet replaces them on input, which would change the results.
 * Strings that Comet itself has read are valid.
 */
final class UnvalidatedStrings {
  private UnvalidatedStrings() {}

  static boolean mayPassThrough(FaroExchangeExec exchange) {
    return hasText(exchange.schema()) && mayComeFrom(exchange.child());
  }

  private static boolean mayComeFrom(SparkPlan node) {
    if (node instanceof QueryStageExec stage) {
      return mayComeFrom(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return mayComeFrom(reused.child());
    }
    boolean isSource =
        (node.children().isEmpty() && hasText(node.schema()))
            || node.expressions().exists(root -> root.exists(UnvalidatedStrings::mayBeProducedBy));
    return (isSource && !(node instanceof CometPlan))
        || node.children().exists(UnvalidatedStrings::mayComeFrom);
  }

  private static boolean mayBeProducedBy(Expression expression) {
    if (expression instanceof Literal) {
      return expression.toString().contains("\uFFFD");
    }
    // Some parts of a window expression have no data type. They are unevaluable, and so produce no
    // string.
    if (expression instanceof Unevaluable) {
      return false;
    }
    return hasText(expression.dataType())
        && (expression instanceof ExecSubqueryExpression
            || expression.children().exists(input -> hasBytes(input.dataType())));
  }

  private static boolean hasText(DataType type) {
    return type.existsRecursively(StringType.class::isInstance);
  }

  private static boolean hasBytes(DataType type) {
    return type.existsRecursively(
        part -> part instanceof BinaryType || part instanceof VariantType);
  }
}
