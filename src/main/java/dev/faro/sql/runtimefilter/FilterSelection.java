package dev.faro.sql.runtimefilter;

import dev.faro.config.Settings;
import dev.faro.shaded.guava.base.Suppliers;
import dev.faro.shaded.guava.collect.Lists;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.ExchangeReuse;
import dev.faro.sql.plan.MarkSubqueries;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.safety.DeterministicOutput;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;

/**
 * Chooses the runtime filters of one plan among the candidates of its joins. It goes from the top
 * down, because a scan that an upper join filters is then selective enough to filter a lower join.
 */
final class FilterSelection {
  /** A scan does not wait for scans that are more than this many times its size. */
  private static final int MAX_SOURCE_RATIO = 16;

  private final List<PlanPosition> positions;
  private final ExchangeReuse reuse;
  private final long minScanBytes;
  private final Supplier<Optional<String>> whyUnsafe;
  private final List<FilterCandidate> chosen = new ArrayList<>();

  /** For each deferred exchange, the exchanges whose keys it waits for. */
  private final Map<PlanPosition, List<PlanPosition>> awaited = new HashMap<>();

  FilterSelection(PlanPosition root, ExchangeReuse reuse, long minScanBytes) {
    this.positions = root.subtree();
    this.reuse = reuse;
    this.minScanBytes = minScanBytes;
    this.whyUnsafe = Suppliers.memoize(() -> FilterSafety.whyUnsafeIn(root.node));
  }

  /** Records that one exchange waits for another's keys, so that no choice closes a cycle. */
  void addWait(PlanPosition deferred, PlanPosition source) {
    awaited.computeIfAbsent(deferred, first -> new ArrayList<>()).add(source);
  }

  /** Returns at most one candidate for each join, from the top of the plan down. */
  List<FilterCandidate> choose() {
    for (PlanPosition position : positions) {
      if (!position.inQueryStage
          && OperatorList.SHUFFLED_JOINS.has(position.node)
          && position.node instanceof ShuffledJoin join) {
        chooseAmong(FilterCandidate.of(position, join), position.node);
      }
    }
    // A small scan is worth filtering only if it supplies the keys for a filter that is kept.
    Deque<FilterCandidate> kept = new ArrayDeque<>();
    for (FilterCandidate candidate : Lists.reverse(chosen)) {
      if (declines(candidate)
          .unless(
              () ->
                  candidate.existingFilter().isPresent()
                      || isLarge(candidate)
                      || kept.stream()
                          .anyMatch(
                              lower ->
                                  lower
                                      .source()
                                      .position()
                                      .subtree()
                                      .contains(candidate.target().position())),
              "the scan is smaller than " + Settings.JOIN_FILTER_MIN_SCAN.key())
          .isAccepted()) {
        kept.addFirst(candidate);
      }
    }
    return List.copyOf(kept);
  }

  private void chooseAmong(List<FilterCandidate> candidates, SparkPlan join) {
    if (candidates.isEmpty()) {
      Declines.of(Rewrite.JOIN_FILTER, join)
          .because("no join key leads to a scan whose unmatched rows can be dropped");
    }
    boolean alreadyChosen =
        candidates.stream().anyMatch(candidate -> candidate.existingFilter().isPresent());
    candidates.stream()
        .filter(
            candidate ->
                alreadyChosen
                    ? candidate.existingFilter().filter(RuntimeFilter::isPending).isPresent()
                    : isWorthwhile(candidate))
        .filter(candidate -> isSafe(candidate, join))
        .max(
            Comparator.comparingDouble(
                candidate ->
                    candidate.target().position().scannedBytes()
                        / (1 + candidate.source().position().scannedBytes())))
        .ifPresent(
            candidate -> {
              chosen.add(candidate);
              addWait(candidate.deferredExchange(), candidate.sourceExchange());
            });
  }

  private boolean isWorthwhile(FilterCandidate candidate) {
    PlanPosition target = candidate.target().position();
    PlanPosition source = candidate.source().position();
    return !target.inQueryStage
        && declines(candidate)
            .unless(
                () -> source.subtree().stream().anyMatch(this::isSelective),
                "the other side of the join has no selective condition")
            .unless(
                () ->
                    source.scannedBytes()
                        <= (isLarge(candidate) ? MAX_SOURCE_RATIO : 1) * target.scannedBytes(),
                "the other side of the join is too large to wait for")
            .unless(
                () ->
                    target.exchangesAbove().allMatch(exchange -> reuse.maxSharersOf(exchange) == 1),
                "an exchange above the scan is reused")
            .isAccepted();
  }

  private boolean isSafe(FilterCandidate candidate, SparkPlan join) {
    PlanPosition source = candidate.sourceExchange();
    PlanPosition deferred = candidate.deferredExchange();
    return declines(candidate)
        .unless(() -> !MarkSubqueries.isMarked(join), MarkSubqueries.REASON)
        .ifPresent(whyUnsafe)
        .unless(
            () -> FilterSafety.isDeterministic(join),
            "the join's input has a nondeterministic expression")
        .unless(
            () -> candidate.existingCollector().isPresent() || canCollectKeysAt(source),
            "the other side's stage has started, or is shared with a subquery")
        .unless(
            () -> DeterministicOutput.hasSameRows(source.node),
            "the other side could give other rows if it were recomputed")
        .unless(
            () -> FilterSafety.onlyReads(deferred.node),
            "the stage reads an RDD or a source that may have side effects")
        .unless(
            () -> !waitsFor(source, deferred, new HashSet<>()),
            "the other side already waits for this stage")
        .isAccepted();
  }

  /**
   * Every exchange that shares the shuffle needs the collector too, or Spark would not reuse it.
   */
  private boolean canCollectKeysAt(PlanPosition exchange) {
    List<PlanPosition> sharers = reuse.sharersOf(exchange);
    return !exchange.inQueryStage
        && reuse.maxSharersOf(exchange) == sharers.size()
        && sharers.stream()
            .allMatch(
                sharer -> sharer.node instanceof FaroExchangeExec && positions.contains(sharer));
  }

  private static Declines declines(FilterCandidate candidate) {
    return Declines.of(Rewrite.JOIN_FILTER, candidate.deferredExchange().node);
  }

  private boolean isLarge(FilterCandidate candidate) {
    return candidate.target().position().scannedBytes() >= minScanBytes;
  }

  /** A side with no condition most likely has a match for every row of the other side. */
  private boolean isSelective(PlanPosition position) {
    return (position.node instanceof FilterExec filter && restricts(filter.condition()))
        || (position.node instanceof FileSourceScanExec scan
            && scan.partitionFilters().exists(FilterSelection::restricts))
        || position.node instanceof FaroJoinFilterExec
        || chosen.stream().anyMatch(candidate -> candidate.target().position().equals(position));
  }

  private static boolean restricts(Expression condition) {
    return condition instanceof And both
        ? restricts(both.left()) || restricts(both.right())
        : !(condition instanceof IsNotNull);
  }

  /** Whether one exchange cannot finish before another has. */
  private boolean waitsFor(PlanPosition exchange, PlanPosition other, Set<PlanPosition> seen) {
    return seen.add(exchange)
        && exchange.subtree().stream()
            .anyMatch(
                position ->
                    position.equals(other)
                        || awaited.getOrDefault(position, List.of()).stream()
                            .anyMatch(source -> waitsFor(source, other, seen)));
  }
}
