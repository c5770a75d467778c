package dev.faro.sql.plan;

import dev.faro.config.InvalidSettingException;
import dev.faro.config.MergeMode;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.util.AbandonedOptimizations;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Lists the optional plan rewrites, each with its name, which is that of its node if it has one,
 * and the setting that turns it off. A rewrite runs through {@link #apply}, so that a fault in its
 * planning cannot fail a query.
 */
public enum Rewrite {
  MERGE_MAPS("FaroMergeMaps", settings -> Settings.MERGE_MAPS.from(settings) != MergeMode.NEVER),
  COMBINE("FaroCombine", Settings.ADAPTIVE_COMBINE::from),
  JOIN_FILTER("FaroJoinFilter", Settings.JOIN_FILTER::from),
  SELECT("FaroSelect", Settings.BATCH_SELECT::from),
  SORT("FaroSort", Settings.COLUMN_SORT::from),
  AGGREGATE("FaroHashAggregate", Settings.COLUMN_AGGREGATE::from),
  SORT_AGGREGATE("FaroSortAggregate", Settings.COLUMN_SORT_AGGREGATE::from),
  TOP_K("FaroTopK", Settings.TOP_K::from),
  JOIN("FaroSortMergeJoin", Settings.COLUMN_JOIN::from),
  PROJECT("FaroProject", Settings.COLUMN_PROJECT::from),
  COLLECT("Shuffling the values to collect", Settings.SHUFFLE_VALUES::from),
  KEY_SAMPLING("Sampling the keys alone", Settings.KEY_SAMPLING::from),
  ROUND_ROBIN("A round robin without a sort", Settings.UNSORTED_ROUND_ROBIN::from);

  private static final String REASON = "its planning failed";

  final String nodeName;

  @SuppressWarnings("ImmutableEnumChecker") // It only reads a setting.
  private final Predicate<Setting.Source> ownSwitch;

  Rewrite(String nodeName, Predicate<Setting.Source> ownSwitch) {
    this.nodeName = nodeName;
    this.ownSwitch = ownSwitch;
  }

  /** Returns a rule that offers each node of a plan to the function, from the leaves up. */
  public Rule<SparkPlan> ofEachNode(
      SparkConf conf, BiFunction<SparkPlan, Setting.Source, SparkPlan> rewrite) {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        Setting.Source settings = SessionSettings.of(SQLConf.get(), conf);
        return Rewrite.this.apply(
            plan,
            settings,
            whole -> whole.transformUp(Scala.total(node -> rewrite.apply(node, settings))));
      }
    };
  }

  /** Returns a step for {@link Rules#ofEachNode}, which offers one node to the function. */
  public BiFunction<SparkPlan, Setting.Source, SparkPlan> of(
      Class<? extends SparkPlan> kind, BiFunction<SparkPlan, Setting.Source, SparkPlan> rewrite) {
    return (node, settings) ->
        node.getClass() == kind
            ? apply(node, settings, same -> rewrite.apply(same, settings))
            : node;
  }

  /**
   * Returns the rewritten plan, or the same plan if the rewrite is turned off or fails. A failure
   * is logged, and shown on the plan's first exchange.
   */
  public SparkPlan apply(
      SparkPlan plan, Setting.Source settings, UnaryOperator<SparkPlan> rewrite) {
    // A plan with no exchange reads no setting, so SET can still correct a wrong one.
    if (FaroExchanges.firstIn(plan).isEmpty()
        || !Settings.OPERATORS.from(settings)
        || !ownSwitch.test(settings)) {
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
      AbandonedOptimizations.onFailure(nodeName, REASON, e);
      FaroExchanges.firstIn(plan)
          .ifPresent(
              exchange ->
                  exchange
                      .decision()
                      .remarks()
                      .addFailure(nodeName + " abandoned because " + REASON));
      return plan;
    }
  }
}
