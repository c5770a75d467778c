package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanWalk;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/**
 * Recognizes plans whose size Spark can underestimate so badly that broadcasting them would cause
 * an OutOfMemoryError. It mirrors the estimates of Spark's {@code SizeInBytesOnlyStatsPlanVisitor}.
 */
final class SizeEstimates {
  /**
   * An estimate that follows the width of rows is trusted if it is at most this many times too low.
   */
  private static final int MAX_UNDERSTATEMENT = 8;

  /** Any other operator, such as a generator or a union, may add rows that Spark does not count. */
  private static final List<OperatorList> ESTIMATED_FROM_INPUT =
      List.of(
          OperatorList.ROW_PRESERVING,
          OperatorList.SHUFFLES,
          OperatorList.PROJECTIONS,
          OperatorList.AGGREGATES,
          OperatorList.JOINS,
          OperatorList.OTHERWISE_ESTIMATED);

  private SizeEstimates() {}

  /** A side that looks small by its compressed files, or by old statistics, may have any size. */
  static boolean mayUnderstateSideOf(BaseJoinExec join) {
    // Spark would have planned a broadcast join if a side had looked small.
    if (join instanceof ShuffledJoin) {
      return false;
    }
    SparkPlan node = (SparkPlan) join;
    if (broadcastsWithoutThreshold(node)) {
      return true;
    }
    List<LogicalPlan> sides = logicalSides(node);
    for (int i = 0; i < sides.size(); i++) {
      if (looksSmall(sides.get(i)) && hasUnmeasuredScan(node.children().apply(i))) {
        return true;
      }
    }
    return sides.isEmpty();
  }

  /**
   * Whether the operator's output can be far larger than what Spark derives from its input's size.
   */
  static boolean mayUnderstate(SparkPlan node) {
    if (node.children().isEmpty()) {
      return false;
    }
    return ESTIMATED_FROM_INPUT.stream().noneMatch(list -> list.has(node))
        || (node instanceof BaseJoinExec join && isEstimatedAsSum(join))
        // AQE gives a final aggregate the size of its stage, whatever columns it computes.
        || (node instanceof BaseAggregateExec
            && defaultWidth(node) > MAX_UNDERSTATEMENT * defaultWidth(node.children().head()))
        || computesVariableWidthValues(node)
        || dropsColumnsThatLookLarger(node);
  }

  /** Such a join broadcasts whichever side seems smaller, however large that is. */
  private static boolean broadcastsWithoutThreshold(SparkPlan node) {
    return (node instanceof BroadcastNestedLoopJoinExec join
            && !(join.joinType() instanceof InnerLike))
        || node.logicalLink()
            .exists(
                link ->
                    link instanceof Join join
                        && join.hint().leftHint().isDefined()
                        && join.hint().rightHint().isDefined());
  }

  private static boolean looksSmall(LogicalPlan side) {
    return side.stats().sizeInBytes().doubleValue() <= SQLConf.get().autoBroadcastJoinThreshold()
        && !side.maxRows().contains(1L);
  }

  private static boolean hasUnmeasuredScan(SparkPlan side) {
    return PlanWalk.STAGES
        .nodes(side, node -> !(node instanceof QueryStageExec stage && stage.isMaterialized()))
        .filter(node -> node.children().isEmpty())
        .anyMatch(
            leaf ->
                !(leaf instanceof RangeExec
                    || leaf instanceof ExchangeQueryStageExec
                    || leaf instanceof ReusedExchangeExec
                    || (leaf instanceof QueryStageExec cache && cache.isMaterialized())));
  }

  /**
   * Spark adds the sizes of the sides if one has distinct keys, although each of its rows may
   * repeat.
   */
  private static boolean isEstimatedAsSum(BaseJoinExec join) {
    if (join.joinType() instanceof LeftSemi$ || join.joinType() instanceof LeftAnti$) {
      return false;
    }
    List<LogicalPlan> sides = logicalSides((SparkPlan) join);
    return sides.isEmpty() || sides.stream().anyMatch(side -> side.distinctKeys().nonEmpty());
  }

  private static List<LogicalPlan> logicalSides(SparkPlan join) {
    return Scala.optional(join.logicalLink())
        .filter(Join.class::isInstance)
        .map(link -> Scala.list(link.children()))
        .orElse(List.of());
  }

  private static boolean computesVariableWidthValues(SparkPlan node) {
    List<NamedExpression> computed = ComputedColumns.of(node);
    List<? extends NamedExpression> columns =
        computed.isEmpty() ? Scala.list(node.output()) : computed;
    return columns.stream()
        .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
        .filter(value -> hasVariableWidth(value.dataType()))
        .anyMatch(value -> !(value instanceof Attribute same && node.inputSet().contains(same)));
  }

  /**
   * Spark shares a stage's size among its columns by the default sizes of their types. A string
   * that is kept may really be most of the row, and a wide struct that is dropped may be null.
   */
  private static boolean dropsColumnsThatLookLarger(SparkPlan node) {
    boolean keepsVariableWidth =
        node.output().exists(column -> hasVariableWidth(column.dataType()));
    return PlanWalk.CHILDREN
        .nodes(node, below -> !LeafStages.endsAt(below))
        .anyMatch(
            below ->
                defaultWidth(below) > MAX_UNDERSTATEMENT * defaultWidth(node)
                    && (keepsVariableWidth
                        || defaultWidth(below) > MAX_UNDERSTATEMENT * minWidth(below)));
  }

  private static boolean hasVariableWidth(DataType type) {
    return !UnsafeRow.isMutable(type);
  }

  /** Spark assumes 20 bytes for each string, and 8 more for each row. */
  private static int defaultWidth(SparkPlan node) {
    return Long.BYTES + node.schema().defaultSize();
  }

  /** An {@code UnsafeRow} of nulls has one word for each column, and one for its null bits. */
  private static int minWidth(SparkPlan node) {
    return Long.BYTES * (1 + node.output().size());
  }
}
