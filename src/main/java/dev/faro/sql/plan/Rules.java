package dev.faro.sql.plan;

import dev.faro.config.Setting;
import dev.faro.shim.Scala;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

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

  /**
   * Returns a rule that takes each node of a plan through all the steps before it goes up to the
   * next, for rewrites that build on each other in any order.
   */
  public static Rule<SparkPlan> ofEachNode(
      SparkConf conf, List<BiFunction<SparkPlan, Setting.Source, SparkPlan>> steps) {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        Setting.Source settings = SessionSettings.of(SQLConf.get(), conf);
        return plan.transformUp(
            Scala.total(
                node -> {
                  SparkPlan result = node;
                  for (BiFunction<SparkPlan, Setting.Source, SparkPlan> step : steps) {
                    result = step.apply(result, settings);
                  }
                  return result;
                }));
      }
    };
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
