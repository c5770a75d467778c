package dev.faro.sql.plan;

import dev.faro.config.Setting;
import dev.faro.shaded.guava.base.Suppliers;
import dev.faro.shim.Scala;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * The base of a rule that changes what the map tasks of an exchange run. It decides once for each
 * exchange, although AQE applies it twice, because only the first pass sees the whole query.
 */
public abstract class MapSideRule extends Rule<SparkPlan> {
  private final Rewrite rewrite;
  private final SparkConf conf;
  private final TreeNodeTag<Boolean> decided;

  protected MapSideRule(Rewrite rewrite, SparkConf conf) {
    this.rewrite = rewrite;
    this.conf = conf;
    this.decided = new TreeNodeTag<>("faro.decided." + getClass().getSimpleName());
  }

  /** Returns the step that gives the changed exchange, or nothing if the rule does not apply. */
  protected abstract Optional<Supplier<SparkPlan>> change(
      FaroExchangeExec exchange, Setting.Source settings);

  /** Returns the exchanges that their consumers need unchanged, each with the reason. */
  protected abstract Map<SparkPlan, String> exchangesToLeaveAlone(SparkPlan query);

  @Override
  public final SparkPlan apply(SparkPlan query) {
    if (!query.exists(this::isUndecided)) {
      return query;
    }
    Setting.Source settings = SessionSettings.of(SQLConf.get(), conf);
    Supplier<Map<SparkPlan, String>> leftAlone =
        Suppliers.memoize(() -> byReuseKey(exchangesToLeaveAlone(query)));
    return query.transformUp(
        Scala.total(
            node -> {
              if (!isUndecided(node)) {
                return node;
              }
              SparkPlan result =
                  rewrite.apply(
                      node,
                      settings,
                      same -> decide((FaroExchangeExec) same, query, settings, leftAlone));
              result.setTagValue(decided, true);
              return result;
            }));
  }

  /** Returns the exchanges below each node for which the function gives a reason. */
  protected static Map<SparkPlan, String> exchangesBelow(
      SparkPlan query, Function<SparkPlan, Optional<String>> whyInputMustStay) {
    IdentityHashMap<SparkPlan, String> reasons = new IdentityHashMap<>();
    PlanWalk.EVERYTHING
        .nodes(query)
        .forEach(
            consumer ->
                whyInputMustStay
                    .apply(consumer)
                    .ifPresent(
                        reason ->
                            PlanWalk.STAGES
                                .nodes(consumer)
                                .filter(FaroExchangeExec.class::isInstance)
                                .forEach(exchange -> reasons.putIfAbsent(exchange, reason))));
    return reasons;
  }

  private SparkPlan decide(
      FaroExchangeExec exchange,
      SparkPlan query,
      Setting.Source settings,
      Supplier<Map<SparkPlan, String>> leftAlone) {
    Optional<Supplier<SparkPlan>> change = change(exchange, settings);
    boolean accepted =
        change.isPresent()
            && Declines.of(rewrite, exchange)
                .unless(
                    () -> PlanWalk.STAGES.nodes(query).noneMatch(MarkSubqueries::isMarked),
                    MarkSubqueries.REASON)
                .ifPresent(
                    () -> Optional.ofNullable(leftAlone.get().get(ExchangeReuse.keyOf(exchange))))
                .isAccepted();
    return accepted ? change.get().get() : exchange;
  }

  /** Any exchange that Spark may reuse for one of these must be left alone too. */
  private static Map<SparkPlan, String> byReuseKey(Map<SparkPlan, String> reasons) {
    Map<SparkPlan, String> byKey = new HashMap<>();
    reasons.forEach((exchange, reason) -> byKey.putIfAbsent(ExchangeReuse.keyOf(exchange), reason));
    return byKey;
  }

  private boolean isUndecided(SparkPlan node) {
    return node instanceof FaroExchangeExec && node.getTagValue(decided).isEmpty();
  }
}
