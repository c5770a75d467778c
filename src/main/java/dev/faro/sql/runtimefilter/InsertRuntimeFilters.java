package dev.faro.sql.runtimefilter;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.ExchangeReuse;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.plan.PlanWalk;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.SessionSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Inserts runtime filters, by which the keys of one side of a sort-merge join filter a scan of the
 * other side. AQE runs this rule on each new plan, and may or may not adopt the result. So every
 * plan must either give a waiting stage a source of keys, or let that stage start without its
 * filter.
 */
public final class InsertRuntimeFilters extends Rule<SparkPlan> {
  private final SparkContext spark;

  public InsertRuntimeFilters(SparkContext spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan bare = withoutUnstagedNodes(plan);
    List<RuntimeFilter> waiting =
        FilteredStages.ofKind(
            PlanWalk.STAGES.nodes(
                bare, node -> !(node instanceof QueryStageExec stage && stage.isMaterialized())),
            RuntimeFilter.class);
    Set<RuntimeFilter> supplied = new HashSet<>();
    Setting.Source settings = SessionSettings.of(SQLConf.get(), spark.conf());
    SparkPlan filtered =
        Rewrite.JOIN_FILTER.apply(bare, settings, same -> addFilters(same, settings, supplied));
    waiting.stream()
        .filter(filter -> !supplied.contains(filter))
        .forEach(filter -> filter.release(NoFilterReason.REPLANNED));
    return filtered;
  }

  /**
   * AQE carries parts of the last plan into this one, where their exchange or their join may be
   * gone. So whatever has not become a query stage is decided again.
   */
  private static SparkPlan withoutUnstagedNodes(SparkPlan plan) {
    return plan.transformUp(
        Scala.total(
            node ->
                node instanceof FaroJoinFilterExec || node instanceof FaroJoinKeysExec
                    ? node.children().head()
                    : node));
  }

  /**
   * Adds each filter that has a source of keys to {@code supplied}, once nothing more can throw.
   */
  private SparkPlan addFilters(
      SparkPlan plan, Setting.Source settings, Set<RuntimeFilter> supplied) {
    PlanPosition root = new PlanPosition(plan);
    ExchangeReuse reuse = new ExchangeReuse(root);
    FilterSelection selection =
        new FilterSelection(root, reuse, Settings.JOIN_FILTER_MIN_SCAN.from(settings));
    Set<RuntimeFilter> offered = suppliedByRunningStages(root.subtree(), selection);
    Map<List<Object>, KeyCollector> collectors = new HashMap<>();
    for (FilterCandidate candidate : selection.choose()) {
      RuntimeFilter filter =
          candidate.existingFilter().orElseGet(() -> addFilter(candidate, settings));
      filter.offer(
          candidate
              .existingCollector()
              .orElseGet(
                  () ->
                      addCollector(
                          candidate,
                          reuse,
                          collectors,
                          Settings.JOIN_FILTER_MAX_KEYS.from(settings))));
      offered.add(filter);
    }
    SparkPlan built = root.build();
    supplied.addAll(offered);
    return built;
  }

  /**
   * Returns the filters whose keys a stage is already collecting, even if their join has changed.
   */
  private static Set<RuntimeFilter> suppliedByRunningStages(
      List<PlanPosition> positions, FilterSelection selection) {
    Set<RuntimeFilter> supplied = new HashSet<>();
    for (PlanPosition source : positions) {
      if (source.node instanceof FaroJoinKeysExec node
          && node.predicates() instanceof KeyCollector keys) {
        for (PlanPosition target : positions) {
          if (target.node instanceof FaroJoinFilterExec probe
              && probe.predicates() instanceof RuntimeFilter filter
              && filter.awaits(keys)) {
            supplied.add(filter);
            filter.offer(keys);
            selection.addWait(
                target.exchangesAbove().findFirst().orElseThrow(),
                source.exchangesAbove().findFirst().orElseThrow());
          }
        }
      }
    }
    return supplied;
  }

  private static RuntimeFilter addFilter(FilterCandidate candidate, Setting.Source settings) {
    RuntimeFilter filter =
        new RuntimeFilter(
            candidate.ownKeys(),
            candidate.otherKeys(),
            candidate.probesEveryRow(),
            Settings.JOIN_FILTER_MAX_WAIT.from(settings));
    candidate
        .target()
        .position()
        .insertAbove(scan -> new FaroJoinFilterExec(candidate.target().hash(), filter, scan));
    return filter;
  }

  /** All exchanges that share a shuffle get the same collector, so that Spark still reuses it. */
  private KeyCollector addCollector(
      FilterCandidate candidate,
      ExchangeReuse reuse,
      Map<List<Object>, KeyCollector> collectors,
      int maxKeys) {
    List<PlanPosition> exchanges = reuse.sharersOf(candidate.sourceExchange());
    Expression hash =
        candidate.source().at(exchanges.get(0).children.get(0)).hash().canonicalized();
    return collectors.computeIfAbsent(
        List.of(exchanges.get(0), hash),
        absent -> {
          KeyCollector keys = new KeyCollector(spark, maxKeys, exchanges.size() > 1);
          for (PlanPosition exchange : exchanges) {
            PlanPosition input = exchange.children.get(0);
            Expression own = candidate.source().at(input).hash();
            // It goes below FaroMergeMaps, so that it is part of the stage's generated code.
            (input.node instanceof FaroMergeMapsExec ? input.children.get(0) : input)
                .insertAbove(rows -> new FaroJoinKeysExec(own, keys, rows));
          }
          return keys;
        });
  }
}
