package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.safety.DeterministicOutput;
import dev.faro.sql.safety.ExpressionErrors;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroJoinKeysExec;

/**
 * A possible runtime filter for a join: where its keys would be collected, and which scan it would
 * filter.
 *
 * @param ownKeys some of the join's keys, on the side that is filtered
 * @param otherKeys the matching keys of the other side
 * @param target the scan that produces those keys, or Spark's own filter directly above it
 * @param source the input of the exchange that the other side's keys come through
 * @param probesEveryRow whether its tasks must go on probing, however few rows they drop
 * @param existingFilter the filter that an earlier AQE plan put above the scan, if any
 */
record FilterCandidate(
    List<Expression> ownKeys,
    List<Expression> otherKeys,
    KeyLineage target,
    KeyLineage source,
    boolean probesEveryRow,
    Optional<RuntimeFilter> existingFilter) {

  /** Returns a candidate for each side whose unmatched rows the join discards. */
  static List<FilterCandidate> of(PlanPosition position, BaseJoinExec join) {
    List<Expression> left = Scala.list(join.leftKeys());
    List<Expression> right = Scala.list(join.rightKeys());
    JoinType type = join.joinType();
    boolean either = type instanceof InnerLike || type instanceof LeftSemi$;
    List<FilterCandidate> candidates = new ArrayList<>();
    if (either || type instanceof RightOuter$) {
      first(position.children.get(0), left, position.children.get(1), right)
          .ifPresent(candidates::add);
    }
    if (either || KeyLineage.keepsLeft(type)) {
      first(position.children.get(1), right, position.children.get(0), left)
          .ifPresent(candidates::add);
    }
    return candidates;
  }

  /** Returns the exchange whose map stage must wait for the filter. */
  PlanPosition deferredExchange() {
    return target.position().exchangesAbove().findFirst().orElseThrow();
  }

  PlanPosition sourceExchange() {
    return Objects.requireNonNull(source.position().parent);
  }

  /** Returns the collector that an earlier AQE plan put below the source's exchange, if any. */
  Optional<KeyCollector> existingCollector() {
    return source.path().stream()
        .takeWhile(step -> !(step.position().node instanceof Exchange))
        .flatMap(
            step ->
                step.position().node instanceof FaroJoinKeysExec keys
                        && keys.hash().semanticEquals(step.hash())
                    ? Stream.of((KeyCollector) keys.predicates())
                    : Stream.empty())
        .findFirst();
  }

  /** Tries all keys together, and then each key alone. */
  private static Optional<FilterCandidate> first(
      PlanPosition own, List<Expression> ownKeys, PlanPosition other, List<Expression> otherKeys) {
    Optional<FilterCandidate> candidate =
        between(new KeyLineage(own, ownKeys), new KeyLineage(other, otherKeys));
    for (int key = 0; candidate.isEmpty() && ownKeys.size() > 1 && key < ownKeys.size(); key++) {
      candidate =
          between(
              new KeyLineage(own, List.of(ownKeys.get(key))),
              new KeyLineage(other, List.of(otherKeys.get(key))));
    }
    return candidate;
  }

  private static Optional<FilterCandidate> between(KeyLineage own, KeyLineage other) {
    if (!Stream.concat(own.keys().stream(), other.keys().stream())
        .allMatch(ExpressionErrors::isSafeKey)) {
      return Optional.empty();
    }
    List<KeyLineage> down = own.path();
    int scan = down.size() - 1;
    Optional<KeyLineage> source =
        other.path().stream()
            .dropWhile(step -> !(step.position().node instanceof FaroExchangeExec))
            .skip(1)
            .findFirst();
    List<SparkPlan> exchanges =
        down.stream().map(step -> step.position().node).filter(Exchange.class::isInstance).toList();
    // Only Faro's exchange can wait, and can keep AQE from seeing partitions that a filter empties.
    if (source.isEmpty()
        || exchanges.isEmpty()
        || !exchanges.stream().allMatch(FaroExchangeExec.class::isInstance)
        || !down.get(scan).position().children.isEmpty()) {
      return Optional.empty();
    }
    Optional<RuntimeFilter> planned =
        down.stream()
            .flatMap(
                step ->
                    step.position().node instanceof FaroJoinFilterExec node
                            && node.hash().semanticEquals(step.hash())
                        ? Stream.of((RuntimeFilter) node.predicates())
                        : Stream.empty())
            .filter(filter -> filter.isFor(own.keys(), other.keys()))
            .findFirst();
    KeyLineage target =
        down.get(down.get(scan - 1).position().node instanceof FilterExec ? scan - 1 : scan);
    // Otherwise a group could keep only some of its rows, or two attempts could keep other rows.
    boolean probesEveryRow =
        down.stream().anyMatch(step -> OperatorList.AGGREGATES.has(step.position().node))
            || !DeterministicOutput.hasSameOrder(target.position().node);
    return Optional.of(
        new FilterCandidate(
            own.keys(), other.keys(), target, source.get(), probesEveryRow, planned));
  }
}
