package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Helper methods for writing physical planning rules and for combining them. */
public final class Rules {
  private Rules() {}

  /** Returns a rule that applies the given rules in order. */
  public static Rule<SparkPlan> inOrder(List<Rule<SparkPlan>> rules) {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        SparkPlan result = plan;
        for (Rule<SparkPlan> rule : rules) {
          result = rule.apply(result);
        }
        return result;
      }
    };
  }

  /** Replaces the columns in an expression by their positions in the input. */
  public static Expression bind(Expression expression, List<Attribute> input) {
    return BindReferences.bindReference(
        expression, package$.MODULE$.AttributeSeq(Scala.seq(input)), false);
  }

  public static SparkPlan withChild(SparkPlan node, SparkPlan child) {
    return node.withNewChildren(Scala.seq(List.of(child)));
  }

  /**
   * Returns the rules to run before and after Spark inserts its row and columnar transitions. Spark
   * runs the "after" rules of several extensions in reverse order.
   */
  public static ColumnarRule aroundTransitions(Rule<SparkPlan> before, Rule<SparkPlan> after) {
    return new ColumnarRule() {
      @Override
      public Rule<SparkPlan> preColumnarTransitions() {
        return before;
      }

      @Override
      public Rule<SparkPlan> postColumnarTransitions() {
        return after;
      }
    };
  }
}
