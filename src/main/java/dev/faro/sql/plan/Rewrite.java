package dev.faro.sql.plan;

import dev.faro.config.InvalidSettingException;
import dev.faro.config.MergeMode;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.exchange.PlanExchangeReads;
import dev.faro.util.Abandoned;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.execution.SparkPlan;

/** The optimizations that change a plan beyond its exchanges. None of them can fail a query. */
public enum Rewrite {
  MERGE_MAPS("FaroMergeMaps", settings -> Settings.MERGE_MAPS.from(settings) != MergeMode.NEVER),
  COMBINE("FaroCombine", Settings.ADAPTIVE_COMBINE::from),
  JOIN_FILTER("FaroJoinFilter", Settings.JOIN_FILTER::from),
  SELECT("FaroSelect", Settings.BATCH_SELECT::from),
  SORT("FaroSort", Settings.COLUMN_SORT::from),
  AGGREGATE("FaroHashAggregate", Settings.COLUMN_AGGREGATE::from);

  private static final String REASON = "its planning failed";

  private final String nodeName;

  @SuppressWarnings("ImmutableEnumChecker") // It only reads a setting.
  private final Predicate<Setting.Source> ownSwitch;

  Rewrite(String nodeName, Predicate<Setting.Source> ownSwitch) {
    this.nodeName = nodeName;
    this.ownSwitch = ownSwitch;
  }

  /**
   * Returns the rewritten plan, or the same plan if the rewrite is turned off or fails. A failure
   * is logged, and shown on the plan's first exchange.
   */
  public SparkPlan apply(
      SparkPlan plan, Setting.Source settings, UnaryOperator<SparkPlan> rewrite) {
    if (!Settings.OPERATORS.from(settings) || !ownSwitch.test(settings)) {
      return plan;
    }
    try {
      return rewrite.apply(plan);
    } catch (InvalidSettingException usersMistake) {
      throw usersMistake;
    } catch (Exception | AssertionError | LinkageError | StackOverflowError e) {
      if (e instanceof InterruptedException) {
        throw Scala.raise(e);
      }
      Abandoned.onFailure(nodeName, REASON, e);
      Scala.optional(plan.find(PlanExchangeReads::readsExchange))
          .flatMap(PlanExchangeReads::exchangeReadBy)
          .ifPresent(exchange -> exchange.note(nodeName + " abandoned because " + REASON));
      return plan;
    }
  }
}
