package dev.faro.sql.runtimefilter;

import dev.faro.metrics.FaroEvent;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.plan.PlanWalk;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.ComplexFutureAction;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroJoinFilterExec;
import org.apache.spark.sql.faro.FaroKeyHashExec;
import org.apache.spark.sql.faro.KeyPredicateFactory;
import org.apache.spark.util.ThreadUtils;
import scala.concurrent.Future;

/** Connects the map stage of an exchange to the runtime filters that it applies or supplies. */
public final class FilteredStages {
  private FilteredStages() {}

  /**
   * Submits the exchange's map stage once its filters are ready, and has each of its key collectors
   * build a filter when the stage ends.
   */
  public static Future<MapOutputStatistics> submit(
      FaroExchangeExec exchange, int maps, Supplier<Future<MapOutputStatistics>> start) {
    List<RuntimeFilter> filters = ofKind(PlanWalk.CHILDREN.nodes(exchange), RuntimeFilter.class);
    Future<MapOutputStatistics> stage =
        filters.isEmpty() || maps == 0
            ? start.get()
            : DeferredMapStage.submit(exchange, filters, start);
    ofKind(PlanWalk.CHILDREN.nodes(exchange), KeyCollector.class)
        .forEach(
            keys -> keys.buildFilterAfter(stage, maps, exchange.conf().exchangeReuseEnabled()));
    List<SparkPlan> upstream = nodesUpstreamOf(exchange);
    if (upstream.isEmpty() || maps == 0) {
      return stage;
    }
    FutureAction<MapOutputStatistics> action =
        new ComplexFutureAction<>(
            submitter ->
                stage.map(
                    sizes -> withNoEmptyPartition(sizes, upstream), ThreadUtils.sameThread()));
    StageActions.passCancellationOn(action, stage);
    return action;
  }

  /** Returns the metrics of the filters without which the exchange would have more rows. */
  public static List<FaroEvent.Filter> filtersUpstreamOf(SparkPlan exchange) {
    return nodesUpstreamOf(exchange).stream()
        .map(
            node ->
                new FaroEvent.Filter(
                    node.longMetric("numOutputRows").id(), node.longMetric("rows").id()))
        .distinct()
        .toList();
  }

  /** Returns the filters, or the collectors, that the nodes hold. */
  static <T extends KeyPredicateFactory> List<T> ofKind(Stream<SparkPlan> nodes, Class<T> kind) {
    return nodes
        .filter(FaroKeyHashExec.class::isInstance)
        .map(node -> ((FaroKeyHashExec) node).predicates())
        .filter(kind::isInstance)
        .map(kind::cast)
        .toList();
  }

  private static List<SparkPlan> nodesUpstreamOf(SparkPlan exchange) {
    return new PlanPosition(exchange)
        .subtree().stream()
            .filter(
                position ->
                    position.node instanceof FaroJoinFilterExec node
                        && !isBelowOwnJoin((RuntimeFilter) node.predicates(), position))
            .map(position -> position.node)
            .toList();
  }

  /**
   * AQE does not broadcast a side whose partitions are mostly empty, so a filter that had emptied
   * them would cost a small side its broadcast.
   */
  private static MapOutputStatistics withNoEmptyPartition(
      MapOutputStatistics sizes, List<SparkPlan> filters) {
    long[] bytes = sizes.bytesByPartitionId();
    boolean dropped = filters.stream().anyMatch(node -> node.longMetric("rows").value() > 0);
    return dropped && Arrays.stream(bytes).anyMatch(size -> size > 0)
        ? new MapOutputStatistics(
            sizes.shuffleId(), Arrays.stream(bytes).map(size -> Math.max(1, size)).toArray())
        : sizes;
  }

  /** That join would have dropped the same rows, so the filter has no effect above it. */
  private static boolean isBelowOwnJoin(RuntimeFilter filter, PlanPosition position) {
    return position
        .ancestors()
        .anyMatch(above -> above.node instanceof BaseJoinExec join && filter.belongsTo(join));
  }
}
