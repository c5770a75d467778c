package dev.faro.sql.partialaggregate;

import dev.faro.config.Setting;
import dev.faro.sql.plan.ExchangeGuard;
import dev.faro.sql.plan.MapSideRule;
import dev.faro.sql.plan.MapStage;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.safety.AdaptiveJoins;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * Tags the exchanges whose map tasks may skip a partial sort aggregate or window group limit when
 * it drops few rows. That depends on the whole query, which is no longer in view when a stage
 * starts and Faro's operator is planned.
 */
public final class AllowSortBypass extends MapSideRule {
  static final TreeNodeTag<Boolean> ALLOWED = new TreeNodeTag<>("faro.sortBypass");

  public AllowSortBypass(SparkConf conf) {
    super(Rewrite.COMBINE, conf);
  }

  @Override
  protected Optional<Supplier<SparkPlan>> change(
      FaroExchangeExec exchange, Setting.Source settings) {
    SparkPlan last = MapStage.lastOperator(exchange);
    return OperatorList.GROUP_LIMITS.has(last) || OperatorList.SORT_AGGREGATES.has(last)
        ? Optional.of(() -> allow(exchange))
        : Optional.empty();
  }

  /** A bypass makes its stage larger. The reducer sorts again, so no later order changes. */
  @Override
  protected Map<SparkPlan, String> exchangesToLeaveAlone(SparkPlan query) {
    return ExchangeGuard.exchangesBelow(query, AdaptiveJoins::whyReplanningCouldFail);
  }

  private static SparkPlan allow(FaroExchangeExec exchange) {
    exchange.setTagValue(ALLOWED, true);
    return exchange;
  }
}
