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
 * Finds exchanges whose strings may not be valid UTF-8. Spark keeps such bytes, and Comet replaces
 * them as they arrive, so it must not be given them. What Comet has read itself is valid.
 */
final class UnvalidatedStrings {
  private UnvalidatedStrings() {}

  static boolean mayCross(FaroExchangeExec exchange) {
    return hasText(exchange.schema()) && comesFrom(exchange.child());
  }

  private static boolean comesFrom(SparkPlan node) {
    if (node instanceof QueryStageExec stage) {
      return comesFrom(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return comesFrom(reused.child());
    }
    boolean makesIt =
        (node.children().isEmpty() && hasText(node.schema()))
            || node.expressions().exists(root -> root.exists(UnvalidatedStrings::isMadeBy));
    return (makesIt && !(node instanceof CometPlan))
        || node.children().exists(UnvalidatedStrings::comesFrom);
  }

  private static boolean isMadeBy(Expression expression) {
    if (expression instanceof Literal) {
      return expression.toString().contains("\uFFFD");
    }
    // Some parts of a window have no type, and no such part has a value.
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
