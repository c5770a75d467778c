package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import java.util.List;
import java.util.stream.Stream;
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
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;

/**
 * Recognizes where the estimate by which AQE chooses a broadcast can be far too low. It follows
 * Spark's {@code SizeInBytesOnlyStatsPlanVisitor}.
 */
final class SizeEstimates {
  /** How many times too low a change of the row's width may make an estimate. */
  private static final int MAX_UNDERSTATEMENT = 8;

  private SizeEstimates() {}

  /** A side that is small by its compressed files, or by old statistics, may be of any size. */
  static boolean mayUnderstateSideOf(PlanPosition join) {
    // Spark would have planned a broadcast for such a side, if it could.
    if (join.node instanceof ShuffledJoin) {
      return false;
    }
    if (broadcastsWithoutThreshold(join.node)) {
      return true;
    }
    List<LogicalPlan> sides = logicalSides(join.node);
    for (int i = 0; i < sides.size(); i++) {
      if (looksSmall(sides.get(i)) && hasUnmeasuredSource(join.children.get(i))) {
        return true;
      }
    }
    return sides.isEmpty();
  }

  /** Whether the operator's output can be far larger than what Spark makes of its input's size. */
  static boolean mayUnderstate(SparkPlan node) {
    if (node.children().isEmpty()) {
      return false;
    }
    boolean known =
        node.getClass() == WindowExec.class
            || Stream.of(OperatorList.values()).anyMatch(list -> list.has(node));
    return !known
        || node instanceof GenerateExec
        // One input may be a scan, or a stage that has not ended.
        || node instanceof UnionExec
        || (node instanceof BaseJoinExec join && isEstimatedAsSum(join))
        // AQE gives a final aggregate the size of its stage, whatever columns it computes.
        || (node instanceof BaseAggregateExec
            && defaultWidth(node) > MAX_UNDERSTATEMENT * defaultWidth(node.children().head()))
        || computesLongValues(node)
        || (node.output().exists(column -> mayBeLong(column.dataType()))
            && widestUnmeasuredRow(node) > MAX_UNDERSTATEMENT * defaultWidth(node));
  }

  /** Such a join broadcasts whichever side seems the smaller, however large that is. */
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

  private static boolean hasUnmeasuredSource(PlanPosition site) {
    if (site.node instanceof QueryStageExec stage && stage.isMaterialized()) {
      return false;
    }
    return site.children.isEmpty()
        ? !(site.node instanceof RangeExec)
        : site.children.stream().anyMatch(SizeEstimates::hasUnmeasuredSource);
  }

  /** Spark adds the sides' sizes if one has distinct keys, though each of its rows may repeat. */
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

  private static boolean computesLongValues(SparkPlan node) {
    List<NamedExpression> computed = AdaptiveJoins.computedColumns(node);
    List<? extends NamedExpression> columns =
        computed.isEmpty() ? Scala.list(node.output()) : computed;
    return columns.stream()
        .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
        .filter(value -> mayBeLong(value.dataType()))
        .anyMatch(value -> !(value instanceof Attribute same && node.inputSet().contains(same)));
  }

  private static boolean mayBeLong(DataType type) {
    return !UnsafeRow.isMutable(type);
  }

  private static int widestUnmeasuredRow(SparkPlan node) {
    List<SparkPlan> inputs =
        node instanceof Exchange && AdaptiveJoins.startsAtOnce(new PlanPosition(node))
            ? List.of()
            : Scala.list(node.children());
    return inputs.stream()
        .mapToInt(SizeEstimates::widestUnmeasuredRow)
        .reduce(defaultWidth(node), Math::max);
  }

  /** Spark gives each string 20 bytes, and each row 8 more. */
  private static int defaultWidth(SparkPlan node) {
    return Long.BYTES + node.schema().defaultSize();
  }
}
