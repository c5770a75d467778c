package dev.faro.sql.runtimefilter;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.exchange.PlanExchangeReads;
import dev.faro.sql.plan.ExchangeReuse;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.SessionSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.faro.FaroGateExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Lets one side of a shuffled join filter a scan of the other. AQE runs this on each new plan, and
 * may or may not adopt the result. So every plan must give each waiting stage a source of keys, and
 * one that cannot lets that stage start.
 */
public final class InsertRuntimeFilters extends Rule<SparkPlan> {
  private final SparkContext spark;

  public InsertRuntimeFilters(SparkContext spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan bare = withoutUnstagedNodes(plan);
    List<RuntimeFilter> waiting = new ArrayList<>();
    addWaiting(bare, waiting);
    Set<RuntimeFilter> served = new HashSet<>();
    Setting.Source settings = SessionSettings.of(SQLConf.get(), spark.conf());
    SparkPlan filtered =
        Rewrite.JOIN_FILTER.apply(bare, settings, same -> addFilters(same, settings, served));
    waiting.removeAll(served);
    waiting.forEach(filter -> filter.release(NoFilterReason.REPLANNED));
    return filtered;
  }

  private static void addWaiting(SparkPlan node, List<RuntimeFilter> waiting) {
    if (node instanceof FaroGateExec gate && gate.gates() instanceof RuntimeFilter filter) {
      waiting.add(filter);
    } else if (node instanceof ShuffleQueryStageExec stage && !stage.isMaterialized()) {
      addWaiting(stage.plan(), waiting);
    }
    Scala.list(node.children()).forEach(child -> addWaiting(child, waiting));
  }

  /**
   * AQE carries parts of the last plan into this one, where their exchange or their join may be
   * gone. So whatever has not become a stage is decided afresh.
   */
  private static SparkPlan withoutUnstagedNodes(SparkPlan plan) {
    return plan.transformUp(
        Scala.total(
            node ->
                node instanceof FaroJoinFilterExec || node instanceof FaroJoinKeysExec
                    ? node.children().head()
                    : node));
  }

  /** Adds each filter that has a source of keys to {@code served}, once nothing can fail. */
  private SparkPlan addFilters(SparkPlan plan, Setting.Source settings, Set<RuntimeFilter> served) {
    if (!plan.exists(PlanExchangeReads::readsExchange)) {
      return plan;
    }
    PlanPosition root = new PlanPosition(plan);
    ExchangeReuse twins = new ExchangeReuse(root);
    FilterSelection choice =
        new FilterSelection(root, twins, Settings.JOIN_FILTER_MIN_SCAN.from(settings));
    Set<RuntimeFilter> offered = servedByStages(root.all(), choice);
    Map<List<Object>, KeyCollector> noted = new HashMap<>();
    for (FilterCandidate route : choice.choose()) {
      RuntimeFilter filter = route.planned().orElseGet(() -> addFilter(route, settings));
      filter.offer(
          route
              .notedKeys()
              .orElseGet(
                  () ->
                      addKeys(route, twins, noted, Settings.JOIN_FILTER_MAX_KEYS.from(settings))));
      offered.add(filter);
    }
    SparkPlan built = root.build();
    served.addAll(offered);
    return built;
  }

  /** The filters whose keys are on their way, whatever has become of their join. */
  private static Set<RuntimeFilter> servedByStages(
      List<PlanPosition> sites, FilterSelection choice) {
    Set<RuntimeFilter> served = new HashSet<>();
    for (PlanPosition source : sites) {
      gates(source, KeyCollector.class)
          .ifPresent(
              keys -> {
                for (PlanPosition target : sites) {
                  gates(target, RuntimeFilter.class)
                      .filter(filter -> filter.awaits(keys))
                      .ifPresent(
                          filter -> {
                            served.add(filter);
                            filter.offer(keys);
                            choice.noteWait(
                                target.exchangesAbove().findFirst().orElseThrow(),
                                source.exchangesAbove().findFirst().orElseThrow());
                          });
                }
              });
    }
    return served;
  }

  private static RuntimeFilter addFilter(FilterCandidate route, Setting.Source settings) {
    RuntimeFilter filter =
        new RuntimeFilter(
            route.ownKeys(),
            route.otherKeys(),
            route.probesEveryRow(),
            Settings.JOIN_FILTER_MAX_WAIT.from(settings));
    route.target().site().wrap(scan -> new FaroJoinFilterExec(route.target().hash(), filter, scan));
    return filter;
  }

  /** An exchange's twins get the same node, and so stay its twins. */
  private KeyCollector addKeys(
      FilterCandidate route,
      ExchangeReuse twins,
      Map<List<Object>, KeyCollector> noted,
      int maxKeys) {
    List<PlanPosition> exchanges = twins.of(route.sourceExchange());
    Expression hash = route.source().at(exchanges.get(0).children.get(0)).hash().canonicalized();
    return noted.computeIfAbsent(
        List.of(exchanges.get(0), hash),
        unnoted -> {
          KeyCollector keys = new KeyCollector(spark, maxKeys, exchanges.size() > 1);
          for (PlanPosition exchange : exchanges) {
            PlanPosition input = exchange.children.get(0);
            Expression own = route.source().at(input).hash();
            // Below the merging node, to share the stage's generated code.
            (input.node instanceof FaroMergeMapsExec ? input.children.get(0) : input)
                .wrap(rows -> new FaroJoinKeysExec(own, keys, rows));
          }
          return keys;
        });
  }

  private static <T> Optional<T> gates(PlanPosition site, Class<T> kind) {
    return site.node instanceof FaroGateExec node && kind.isInstance(node.gates())
        ? Optional.of(kind.cast(node.gates()))
        : Optional.empty();
  }
}
