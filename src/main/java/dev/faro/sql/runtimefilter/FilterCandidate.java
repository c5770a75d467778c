package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.safety.DeterministicOutput;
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
 * A way for one side of a join to filter the other.
 *
 * @param ownKeys some of the join's keys, on the side that is filtered
 * @param target the scan that gives those keys, with Spark's own filter of it
 * @param source the input of the exchange that the other side's keys come through
 * @param probesEveryRow whether its tasks must go on probing, however few rows they drop
 * @param planned the node that an earlier plan put above the scan for this, if any
 */
record FilterCandidate(
    List<Expression> ownKeys,
    List<Expression> otherKeys,
    KeyLineage target,
    KeyLineage source,
    boolean probesEveryRow,
    Optional<RuntimeFilter> planned) {

  /** For each side whose rows count only with a partner: by all keys, and then by each alone. */
  static List<FilterCandidate> of(PlanPosition site, BaseJoinExec join) {
    List<Expression> left = Scala.list(join.leftKeys());
    List<Expression> right = Scala.list(join.rightKeys());
    JoinType type = join.joinType();
    boolean either = type instanceof InnerLike || type instanceof LeftSemi$;
    List<FilterCandidate> routes = new ArrayList<>();
    if (either || type instanceof RightOuter$) {
      first(site.children.get(0), left, site.children.get(1), right).ifPresent(routes::add);
    }
    if (either || KeyLineage.keepsLeft(type)) {
      first(site.children.get(1), right, site.children.get(0), left).ifPresent(routes::add);
    }
    return routes;
  }

  /** The one whose stage waits. */
  PlanPosition heldExchange() {
    return target.site().exchangesAbove().findFirst().orElseThrow();
  }

  PlanPosition sourceExchange() {
    return Objects.requireNonNull(source.site().parent);
  }

  /** The node that an earlier plan put below the source's exchange for these keys, if any. */
  Optional<KeyCollector> notedKeys() {
    return source.path().stream()
        .takeWhile(step -> !(step.site().node instanceof Exchange))
        .flatMap(
            step ->
                step.site().node instanceof FaroJoinKeysExec keys
                        && keys.hash().semanticEquals(step.hash())
                    ? Stream.of((KeyCollector) keys.gates())
                    : Stream.empty())
        .findFirst();
  }

  private static Optional<FilterCandidate> first(
      PlanPosition own, List<Expression> ownKeys, PlanPosition other, List<Expression> otherKeys) {
    Optional<FilterCandidate> route =
        between(new KeyLineage(own, ownKeys), new KeyLineage(other, otherKeys));
    for (int key = 0; route.isEmpty() && ownKeys.size() > 1 && key < ownKeys.size(); key++) {
      route =
          between(
              new KeyLineage(own, List.of(ownKeys.get(key))),
              new KeyLineage(other, List.of(otherKeys.get(key))));
    }
    return route;
  }

  private static Optional<FilterCandidate> between(KeyLineage own, KeyLineage other) {
    if (!Stream.concat(own.keys().stream(), other.keys().stream())
        .allMatch(KeyLineage::isHarmless)) {
      return Optional.empty();
    }
    List<KeyLineage> down = own.path();
    int scan = down.size() - 1;
    Optional<KeyLineage> source =
        other.path().stream()
            .dropWhile(step -> !(step.site().node instanceof FaroExchangeExec))
            .skip(1)
            .findFirst();
    Optional<SparkPlan> held =
        down.stream()
            .map(step -> step.site().node)
            .filter(Exchange.class::isInstance)
            .reduce((upper, lower) -> lower);
    if (source.isEmpty()
        || held.filter(FaroExchangeExec.class::isInstance).isEmpty()
        || !down.get(scan).site().children.isEmpty()) {
      return Optional.empty();
    }
    Optional<RuntimeFilter> planned =
        down.stream()
            .flatMap(
                step ->
                    step.site().node instanceof FaroJoinFilterExec node
                            && node.hash().semanticEquals(step.hash())
                        ? Stream.of((RuntimeFilter) node.gates())
                        : Stream.empty())
            .filter(filter -> filter.isFor(own.keys(), other.keys()))
            .findFirst();
    KeyLineage target =
        down.get(down.get(scan - 1).site().node instanceof FilterExec ? scan - 1 : scan);
    // Otherwise a group could keep only some of its rows, or two attempts could keep other rows.
    boolean probesEveryRow =
        down.stream().anyMatch(step -> OperatorList.AGGREGATES.has(step.site().node))
            || !DeterministicOutput.comeInOrderFrom(target.site());
    return Optional.of(
        new FilterCandidate(
            own.keys(), other.keys(), target, source.get(), probesEveryRow, planned));
  }
}
