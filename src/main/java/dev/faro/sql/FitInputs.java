package dev.faro.sql;

import dev.faro.config.Setting;
import dev.faro.shaded.guava.base.Suppliers;
import dev.faro.shim.Scala;
import dev.faro.sql.coalesce.CoalesceMapTasks;
import dev.faro.sql.partialaggregate.BypassPartialAggregates;
import dev.faro.sql.plan.ExchangeReuse;
import dev.faro.sql.plan.MarkSubqueries;
import dev.faro.sql.plan.PlanNodes;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.SessionSettings;
import dev.faro.sql.safety.AdaptiveJoins;
import dev.faro.sql.safety.OrderSensitivity;
import dev.faro.sql.safety.ShuffledHashJoins;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Merges the small maps, and judges the partial aggregate, below each exchange that has been
 * claimed. It comes after other engines' rules, which would not see past these nodes.
 */
public final class FitInputs extends Rule<SparkPlan> {
  private static final TreeNodeTag<Boolean> FITTED = new TreeNodeTag<>("faro.inputFitted");

  private final SparkConf conf;

  public FitInputs(SparkConf conf) {
    this.conf = conf;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (!plan.exists(FitInputs::isUnfitted)) {
      return plan;
    }
    // A subquery cannot see what its query, which may reuse its exchanges, needs of them.
    boolean inSubquery =
        new PlanPosition(plan).all().stream().anyMatch(site -> MarkSubqueries.isMarked(site.node));
    Supplier<Set<SparkPlan>> combined =
        Suppliers.memoize(() -> exchangesThatNeedCombinedRows(plan));
    Supplier<Set<SparkPlan>> split =
        Suppliers.memoize(() -> CoalesceMapTasks.exchangesSplitByMap(plan));
    return plan.transformUp(
        Scala.total(
            node -> {
              if (!isUnfitted(node)) {
                return node;
              }
              SparkPlan fitted = inSubquery ? node : fit((FaroExchangeExec) node, split, combined);
              fitted.setTagValue(FITTED, true);
              return fitted;
            }));
  }

  private static boolean isUnfitted(SparkPlan node) {
    return node instanceof FaroExchangeExec && node.getTagValue(FITTED).isEmpty();
  }

  /**
   * Rows that pass one aggregate also reorder its groups, which {@code sum(DISTINCT)} adds up, and
   * they make its stage larger. The result has canonical forms, so that it covers every exchange
   * that may be reused for these.
   */
  private static Set<SparkPlan> exchangesThatNeedCombinedRows(SparkPlan plan) {
    return PlanNodes.reachableFrom(plan).stream()
        .filter(
            node ->
                Scala.list(node.expressions()).stream().anyMatch(FitInputs::dependsOnOrder)
                    || ShuffledHashJoins.isOrMayBecomeOne(node)
                    || AdaptiveJoins.mayFailIfPlannedOtherwise(node))
        .flatMap(node -> new PlanPosition(node).all().stream())
        .filter(site -> site.node instanceof FaroExchangeExec)
        .map(site -> ExchangeReuse.withoutPruning(site.node))
        .collect(Collectors.toSet());
  }

  /** Spark promises no order for {@code first}, and plans it to pick a group's only row. */
  private static boolean dependsOnOrder(Expression expression) {
    return expression.exists(
        part ->
            part instanceof AggregateExpression call
                && !(call.aggregateFunction() instanceof First)
                && OrderSensitivity.of(call.aggregateFunction()) != OrderSensitivity.NOTHING);
  }

  private SparkPlan fit(
      FaroExchangeExec exchange,
      Supplier<Set<SparkPlan>> split,
      Supplier<Set<SparkPlan>> combined) {
    SQLConf session = SQLConf.get();
    Setting.Source settings = SessionSettings.of(session, conf);
    SparkPlan merged =
        Rewrite.MERGE_MAPS.apply(
            exchange,
            settings,
            plan -> {
              SparkPlan changed = CoalesceMapTasks.merge(exchange, settings, session);
              return changed.fastEquals(plan)
                      || split.get().contains(ExchangeReuse.withoutPruning(plan))
                  ? plan
                  : changed;
            });
    return Rewrite.COMBINE.apply(
        merged,
        settings,
        plan -> {
          SparkPlan judged = BypassPartialAggregates.judgeBelow(plan, settings);
          return judged.fastEquals(plan)
                  || combined.get().contains(ExchangeReuse.withoutPruning(plan))
              ? plan
              : judged;
        });
  }
}
