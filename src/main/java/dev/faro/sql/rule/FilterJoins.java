package dev.faro.sql.rule;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.filter.JoinFilter;
import dev.faro.filter.JoinKeys;
import dev.faro.sql.SessionSettings;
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
import org.apache.spark.sql.faro.FaroExchangeExec;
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
public final class FilterJoins extends Rule<SparkPlan> {
  private final SparkContext spark;

  public FilterJoins(SparkContext spark) {
    this.spark = spark;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    PlanSite root = new PlanSite(plan);
    List<PlanSite> sites = root.all();
    Set<JoinFilter> unserved = new HashSet<>();
    sites.forEach(
        site ->
            gates(site, JoinFilter.class).filter(JoinFilter::isPending).ifPresent(unserved::add));
    Setting.Source settings = SessionSettings.of(SQLConf.get(), spark.conf());
    if (sites.stream().noneMatch(site -> site.node instanceof FaroExchangeExec)
        || !Settings.JOIN_FILTER.from(settings)) {
      unserved.forEach(JoinFilter::release);
      return plan;
    }
    Twins twins = new Twins(root);
    FilterChoice choice =
        new FilterChoice(root, twins, Settings.JOIN_FILTER_MIN_SCAN.from(settings));
    unserved.removeAll(servedByStages(sites, choice));
    Map<List<Object>, JoinKeys> noted = new HashMap<>();
    for (FilterRoute route : choice.choose()) {
      JoinFilter filter = route.planned().orElseGet(() -> addFilter(route));
      filter.offer(
          route
              .notedKeys()
              .orElseGet(
                  () ->
                      addKeys(route, twins, noted, Settings.JOIN_FILTER_MAX_KEYS.from(settings))));
      unserved.remove(filter);
    }
    unserved.forEach(JoinFilter::release);
    return root.build();
  }

  /** The filters whose keys are on their way, whatever has become of their join. */
  private static Set<JoinFilter> servedByStages(List<PlanSite> sites, FilterChoice choice) {
    Set<JoinFilter> served = new HashSet<>();
    for (PlanSite source : sites) {
      gates(source, JoinKeys.class)
          .filter(keys -> source.staged)
          .ifPresent(
              keys -> {
                for (PlanSite target : sites) {
                  gates(target, JoinFilter.class)
                      .filter(filter -> filter.awaits(keys))
                      .ifPresent(
                          filter -> {
                            served.add(filter);
                            choice.noteWait(
                                target.exchangesAbove().findFirst().orElseThrow(),
                                source.exchangesAbove().findFirst().orElseThrow());
                          });
                }
              });
    }
    return served;
  }

  private static JoinFilter addFilter(FilterRoute route) {
    JoinFilter filter = new JoinFilter(route.ownKeys(), route.otherKeys());
    route.target().site().wrap(scan -> new FaroJoinFilterExec(route.target().hash(), filter, scan));
    return filter;
  }

  /** An exchange's twins get the same node, and so stay its twins. */
  private JoinKeys addKeys(
      FilterRoute route, Twins twins, Map<List<Object>, JoinKeys> noted, int maxKeys) {
    List<PlanSite> exchanges = twins.of(route.sourceExchange());
    Expression hash = route.source().at(exchanges.get(0).children.get(0)).hash().canonicalized();
    return noted.computeIfAbsent(
        List.of(exchanges.get(0), hash),
        unnoted -> {
          JoinKeys keys = new JoinKeys(spark, maxKeys);
          for (PlanSite exchange : exchanges) {
            PlanSite input = exchange.children.get(0);
            Expression own = route.source().at(input).hash();
            // Below the merging node, to share the stage's generated code.
            (input.node instanceof FaroMergeMapsExec ? input.children.get(0) : input)
                .wrap(rows -> new FaroJoinKeysExec(own, keys, rows));
          }
          return keys;
        });
  }

  private static <T> Optional<T> gates(PlanSite site, Class<T> kind) {
    return site.node instanceof FaroGateExec node && kind.isInstance(node.gates())
        ? Optional.of(kind.cast(node.gates()))
        : Optional.empty();
  }
}
