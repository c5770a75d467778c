package dev.faro.differential;

import dev.faro.shim.Scala;
import dev.faro.testing.FinalPlan;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.Collect;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.faro.FaroKeyHashExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroRowsExec;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.faro.FaroSortAggregateExec;
import org.apache.spark.sql.faro.FaroTopKExec;
import scala.Option;

/** The operators of a plan, without what only says how they run or which shuffle they use. */
record Outline(SparkPlan node, List<Outline> children) {
  static Outline of(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return of(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return of(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return of(reused.child());
    } else if (node instanceof WholeStageCodegenExec
        || node instanceof InputAdapter
        || node instanceof ColumnarToRowExec
        || node instanceof FaroRowsExec
        || node instanceof FaroKeyHashExec
        || node instanceof FaroMergeMapsExec) {
      return of(node.children().head());
    } else if (node instanceof FaroSelectExec select) {
      // As the node of Spark's that it stands for.
      return of(
          select.notNull().isEmpty()
              ? select.child()
              : new FilterExec(Literal.TrueLiteral(), select.child()));
    } else if (node instanceof FaroTopKExec || node instanceof FaroSortAggregateExec) {
      SparkPlan sort = new SortExec(Scala.seq(List.of()), false, node.children().head(), 0);
      return new Outline(node, List.of(of(sort)));
    }
    List<Outline> children = Scala.list(node.children()).stream().map(Outline::of).toList();
    if (children.size() == 1 && mayBeLeftOut(node, children.get(0).node)) {
      return children.get(0);
    }
    boolean sortsToCollect = collects(node) && children.get(0).node instanceof SortExec;
    return new Outline(node, sortsToCollect ? children.get(0).children : children);
  }

  /** Faro folds the window above a top-1, and collects values in one aggregate. */
  private static boolean mayBeLeftOut(SparkPlan node, SparkPlan input) {
    return node instanceof ProjectExec
        || ((node instanceof WindowExec || node instanceof FilterExec)
            && input instanceof WindowGroupLimitExec top
            && top.limit() == 1)
        || (node instanceof BaseAggregateExec partial
            && partial.requiredChildDistributionExpressions().isEmpty()
            && (collects(node)
                || (node instanceof HashAggregateExec
                    && partial.aggregateExpressions().isEmpty())));
  }

  private static boolean collects(SparkPlan node) {
    return node instanceof BaseAggregateExec aggregate
        && aggregate
            .aggregateExpressions()
            .exists(call -> call.aggregateFunction() instanceof Collect);
  }

  /** Equal for plans that do the same. */
  String text() {
    return label()
        + children.stream().map(Outline::text).collect(Collectors.joining(", ", "(", ")"));
  }

  /**
   * Whether each row has only one right partition. A key gives it one. So does a map, as long as
   * the maps are Spark's own and their rows come in Spark's order.
   */
  boolean placesRows() {
    if (node instanceof AQEShuffleReadExec read
        && !read.partitionSpecs().forall(CoalescedPartitionSpec.class::isInstance)) {
      return children.get(0).placesRows() && children.get(0).hasSparksMaps();
    } else if (node instanceof ShuffleExchangeLike) {
      return node.outputPartitioning() instanceof HashPartitioning
          || node.outputPartitioning() instanceof RangePartitioning
          || node.outputPartitioning().numPartitions() == 1
          || (hasSparksMaps() && !skipsSparksSort());
    }
    // A coalesce groups partitions by where their data lies.
    return node instanceof BroadcastExchangeLike
        || (!(node instanceof CoalesceExec) && children.stream().allMatch(Outline::placesRows));
  }

  private boolean skipsSparksSort() {
    return node.metrics().contains("unsortedMaps");
  }

  private boolean hasSparksMaps() {
    return FinalPlan.nodes(node.children().head()).stream()
        .noneMatch(
            below -> below instanceof ShuffleExchangeLike || below instanceof FaroMergeMapsExec);
  }

  private String label() {
    if (node instanceof ShuffleExchangeLike exchange) {
      return "Exchange %s %d %s"
          .formatted(
              node.outputPartitioning().getClass().getSimpleName(),
              node.outputPartitioning().numPartitions(),
              exchange.shuffleOrigin());
    } else if (node instanceof AQEShuffleReadExec read) {
      return Scala.list(read.partitionSpecs()).stream()
          .map(Outline::withoutSize)
          .toList()
          .toString();
    } else if (collects(node)) {
      return "Collect";
    }
    return (node instanceof FaroOperatorExec ? node.getClass().getSuperclass() : node.getClass())
            .getSimpleName()
        + node.productIterator().filter(BuildSide.class::isInstance).mkString();
  }

  private static ShufflePartitionSpec withoutSize(ShufflePartitionSpec read) {
    if (read instanceof CoalescedPartitionSpec whole) {
      return new CoalescedPartitionSpec(
          whole.startReducerIndex(), whole.endReducerIndex(), Option.empty());
    } else if (read instanceof PartialReducerPartitionSpec part) {
      return new PartialReducerPartitionSpec(
          part.reducerIndex(), part.startMapIndex(), part.endMapIndex(), 0);
    }
    return read;
  }
}
