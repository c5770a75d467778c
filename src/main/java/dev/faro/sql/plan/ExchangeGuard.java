package dev.faro.sql.plan;

import dev.faro.shaded.guava.base.Suppliers;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/** Knows which exchanges of a query a rule must not change, because of what consumes them. */
public final class ExchangeGuard {
  private final SparkPlan query;
  private final Supplier<Map<SparkPlan, String>> reasons;

  /**
   * @param toLeaveAlone gives those exchanges of a query, each with the reason
   */
  public ExchangeGuard(SparkPlan query, Function<SparkPlan, Map<SparkPlan, String>> toLeaveAlone) {
    this.query = query;
    this.reasons = Suppliers.memoize(() -> byReuseKey(toLeaveAlone.apply(query)));
  }

  /** Returns the exchanges below each node for which the function gives a reason. */
  public static Map<SparkPlan, String> exchangesBelow(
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

  /** Whether the exchange may be changed. If not, the user is told why. */
  public boolean allows(Rewrite rewrite, FaroExchangeExec exchange) {
    return Declines.of(rewrite, exchange)
        .unless(
            () -> PlanWalk.STAGES.nodes(query).noneMatch(MarkSubqueries::isMarked),
            MarkSubqueries.REASON)
        .ifPresent(() -> Optional.ofNullable(reasons.get().get(ExchangeReuse.keyOf(exchange))))
        .isAccepted();
  }

  /** Any exchange that Spark may reuse for one of these must be left alone too. */
  private static Map<SparkPlan, String> byReuseKey(Map<SparkPlan, String> reasons) {
    Map<SparkPlan, String> byKey = new HashMap<>();
    reasons.forEach((exchange, reason) -> byKey.putIfAbsent(ExchangeReuse.keyOf(exchange), reason));
    return byKey;
  }
}
