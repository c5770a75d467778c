package dev.faro.sql.exchange;

import dev.faro.metrics.Events;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanWalk;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroOpaqueExchangeExec;

/**
 * Posts an event for each exchange that Faro does not carry as columns. It is a columnar rule
 * because AQE runs those once for each stage, however often it plans the query.
 */
public final class ReportFallbacks extends Rule<SparkPlan> {
  private final SparkContext spark;

  public ReportFallbacks(SparkContext spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    PlanWalk.CHILDREN.nodes(plan).forEach(this::report);
    return plan;
  }

  private void report(SparkPlan node) {
    boolean leftToSpark = !(node instanceof FaroOpaqueExchangeExec);
    Scala.optional(node.getTagValue(ReplaceExchanges.DECLINED))
        .ifPresent(reason -> Events.postFallback(spark, node, reason, leftToSpark));
  }
}
