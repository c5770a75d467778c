package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Helpers for writing rules and putting them together. */
public final class Rules {
  private Rules() {}

  public static Rule<SparkPlan> inTurn(Rule<SparkPlan> first, Rule<SparkPlan> second) {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        return second.apply(first.apply(plan));
      }
    };
  }

  public static SparkPlan withChild(SparkPlan node, SparkPlan child) {
    return node.withNewChildren(Scala.seq(List.of(child)));
  }

  /** Spark runs the extensions' rules for after its transitions in reverse order. */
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
