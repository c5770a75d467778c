package dev.faro.sql.exchange;

import dev.faro.config.FallbackReason;
import dev.faro.metrics.Events;
import dev.faro.shim.Scala;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroOpaqueExchangeExec;
import scala.Option;

/**
 * Posts an event for each exchange that was declined. It belongs after the columnar rules, which
 * AQE runs once for each stage that it starts, however often it plans.
 */
public final class ReportFallbacks extends Rule<SparkPlan> {
  private final SparkContext spark;

  public ReportFallbacks(SparkContext spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    Option<FallbackReason> decline = plan.getTagValue(ReplaceExchanges.DECLINED);
    if (decline.isDefined()) {
      Events.postFallback(
          spark, plan, decline.get(), /* leftToSpark= */ !(plan instanceof FaroOpaqueExchangeExec));
    }
    Scala.list(plan.children()).forEach(this::apply);
    return plan;
  }
}
