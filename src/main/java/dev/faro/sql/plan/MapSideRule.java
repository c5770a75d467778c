package dev.faro.sql.plan;

import dev.faro.config.Setting;
import dev.faro.shim.Scala;
import java.util.Map;
import java.util.Optional;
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
    ExchangeGuard guard = new ExchangeGuard(query, this::exchangesToLeaveAlone);
    return query.transformUp(
        Scala.total(
            node -> {
              if (!isUndecided(node)) {
                return node;
              }
              SparkPlan result =
                  rewrite.apply(
                      node, settings, same -> decide((FaroExchangeExec) same, settings, guard));
              result.setTagValue(decided, true);
              return result;
            }));
  }

  private SparkPlan decide(
      FaroExchangeExec exchange, Setting.Source settings, ExchangeGuard guard) {
    return change(exchange, settings)
        .filter(step -> guard.allows(rewrite, exchange))
        .map(Supplier::get)
        .orElse(exchange);
  }

  private boolean isUndecided(SparkPlan node) {
    return node instanceof FaroExchangeExec && node.getTagValue(decided).isEmpty();
  }
}
