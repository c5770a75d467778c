package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.ExchangeReuse;
import dev.faro.sql.plan.MarkSubqueries;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanNodes;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.safety.AdaptiveJoins;
import dev.faro.sql.safety.DeterministicOutput;
import dev.faro.sql.safety.ShuffledHashJoins;
import dev.faro.sql.safety.SkippedErrors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.ExternalRDDScanExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;

/**
 * Chooses the filters of one plan. It goes from the top down, since a scan that an upper join
 * filters becomes worth filtering by at a lower one.
 */
final class FilterSelection {
  /** A scan does not wait for scans that are more than this many times its size. */
  private static final int MAX_SOURCE_RATIO = 16;

  private final List<PlanPosition> sites;
  private final ExchangeReuse twins;
  private final long minScanBytes;
  private final boolean declined;
  private final List<FilterCandidate> chosen = new ArrayList<>();

  /** For each exchange, those that it waits for besides its inputs. */
  private final Map<PlanPosition, List<PlanPosition>> awaited = new HashMap<>();

  FilterSelection(PlanPosition root, ExchangeReuse twins, long minScanBytes) {
    this.sites = root.all();
    this.twins = twins;
    this.minScanBytes = minScanBytes;
    this.declined =
        PlanNodes.reachableFrom(root.node).stream().anyMatch(FilterSelection::forbidsFilters);
  }

  /**
   * AQE drops the operators around an empty stage, with whatever they have observed. It also
   * coalesces partitions by the size of both sides, so a filter puts more of the other in a task.
   */
  private static boolean forbidsFilters(SparkPlan node) {
    return OperatorList.OBSERVERS.has(node)
        || ShuffledHashJoins.isOrMayBecomeOne(node)
        || AdaptiveJoins.mayFailIfPlannedOtherwise(node)
        || SkippedErrors.mayComeOutIfSmaller(node);
  }

  /** Notes a wait that an earlier plan has begun. */
  void noteWait(PlanPosition held, PlanPosition source) {
    awaited.computeIfAbsent(held, first -> new ArrayList<>()).add(source);
  }

  List<FilterCandidate> choose() {
    for (PlanPosition site : sites) {
      if (!site.staged
          && OperatorList.SHUFFLED_JOINS.has(site.node)
          && site.node instanceof ShuffledJoin join
          && !MarkSubqueries.isMarked(site.node)
          && disturbsNoOtherOperator(site)) {
        chooseAmong(FilterCandidate.of(site, join));
      }
    }
    Deque<FilterCandidate> kept = new ArrayDeque<>();
    for (int i = chosen.size() - 1; i >= 0; i--) {
      FilterCandidate route = chosen.get(i);
      if (route.planned().isPresent()
          || isLarge(route)
          || kept.stream()
              .anyMatch(lower -> lower.source().site().all().contains(route.target().site()))) {
        kept.addFirst(route);
      }
    }
    return List.copyOf(kept);
  }

  /** A join stops reading one side where the other has no more rows. */
  private boolean disturbsNoOtherOperator(PlanPosition join) {
    return !declined
        && join.all().stream()
            .flatMap(site -> Scala.list(site.node.expressions()).stream())
            .allMatch(Expression::deterministic);
  }

  private void chooseAmong(List<FilterCandidate> routes) {
    boolean planned = routes.stream().anyMatch(route -> route.planned().isPresent());
    routes.stream()
        .filter(
            route ->
                planned
                    ? route.planned().filter(RuntimeFilter::isPending).isPresent()
                    : isWorthwhile(route))
        .filter(this::isSound)
        .max(
            Comparator.comparingDouble(
                route ->
                    route.target().site().scannedBytes()
                        / (1 + route.source().site().scannedBytes())))
        .ifPresent(
            route -> {
              chosen.add(route);
              noteWait(route.heldExchange(), route.sourceExchange());
            });
  }

  private boolean isWorthwhile(FilterCandidate route) {
    PlanPosition target = route.target().site();
    PlanPosition source = route.source().site();
    return !target.staged
        && source.scannedBytes() <= (isLarge(route) ? MAX_SOURCE_RATIO : 1) * target.scannedBytes()
        && source.all().stream().anyMatch(this::isSelective)
        // A filter would end the reuse.
        && target.exchangesAbove().allMatch(exchange -> twins.mostReaders(exchange) == 1);
  }

  private boolean isSound(FilterCandidate route) {
    PlanPosition exchange = route.sourceExchange();
    boolean canNote =
        route.notedKeys().isPresent()
            || (!exchange.staged
                && twins.mostReaders(exchange) == twins.of(exchange).size()
                && twins.of(exchange).stream()
                    .allMatch(
                        twin -> twin.node instanceof FaroExchangeExec && sites.contains(twin)));
    return canNote
        && DeterministicOutput.comeFrom(exchange)
        && !readsRdd(route.heldExchange())
        && !needs(exchange, route.heldExchange(), new HashSet<>());
  }

  /**
   * AQE drops a held stage if the other side is empty. An RDD may have to run even then, as a
   * stream's batch does to commit its state. A finished checkpoint only reads.
   */
  private static boolean readsRdd(PlanPosition exchange) {
    return PlanNodes.reachableFrom(exchange.node).stream()
        .anyMatch(
            node ->
                (node instanceof RDDScanExec scan && !scan.rdd().isCheckpointed())
                    || node instanceof ExternalRDDScanExec<?>);
  }

  private boolean isLarge(FilterCandidate route) {
    return route.target().site().scannedBytes() >= minScanBytes;
  }

  /** Without a condition, a side most likely has a partner for every row. */
  private boolean isSelective(PlanPosition site) {
    return (site.node instanceof FilterExec filter && restricts(filter.condition()))
        || (site.node instanceof FileSourceScanExec scan
            && scan.partitionFilters().exists(FilterSelection::restricts))
        || site.node instanceof FaroJoinFilterExec
        || chosen.stream().anyMatch(route -> route.target().site().equals(site));
  }

  private static boolean restricts(Expression condition) {
    return condition instanceof And both
        ? restricts(both.left()) || restricts(both.right())
        : !(condition instanceof IsNotNull);
  }

  /** Whether one exchange cannot finish before another has. */
  private boolean needs(PlanPosition exchange, PlanPosition other, Set<PlanPosition> seen) {
    return seen.add(exchange)
        && exchange.all().stream()
            .anyMatch(
                site ->
                    site.equals(other)
                        || awaited.getOrDefault(site, List.of()).stream()
                            .anyMatch(source -> needs(source, other, seen)));
  }
}
