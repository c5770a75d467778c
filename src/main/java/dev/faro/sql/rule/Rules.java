package dev.faro.sql.rule;

import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;

/** Puts rules together. */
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
