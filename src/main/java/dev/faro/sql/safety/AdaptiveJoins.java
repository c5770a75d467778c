package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanPosition;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.LeftExistence$;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Recognizes joins whose kind or build side AQE may still change, from the sizes of their stages.
 */
public final class AdaptiveJoins {
  private AdaptiveJoins() {}

  /**
   * Whether the node is such a join, and another choice could fail where Spark's does not. No
   * rewrite may then change the size of a stage below it, or the order in which they end.
   */
  public static boolean mayFailIfPlannedOtherwise(SparkPlan node) {
    if (!(node instanceof BaseJoinExec operator) || !SQLConf.get().adaptiveExecutionEnabled()) {
      return false;
    }
    PlanPosition join = new PlanPosition(node);
    return mayBePlannedAgain(join)
        && (mayFailInSomePairs(operator)
            || SizeEstimates.mayUnderstateSideOf(join)
            || join.all().stream()
                .skip(1)
                .filter(
                    below ->
                        mayFailInSomeRows(below.node) || SizeEstimates.mayUnderstate(below.node))
                .anyMatch(
                    below ->
                        below.exchangesAbove().limit(1).noneMatch(AdaptiveJoins::startsAtOnce)));
  }

  /**
   * A broadcast join computes its streamed side's columns only in the rows that match. They are all
   * computed if the join stays shuffled, or if that side is the one broadcast.
   */
  private static boolean mayFailInSomeRows(SparkPlan node) {
    return ExpressionErrors.arePossibleIn(computedColumns(node));
  }

  /**
   * A hash join skips the keys after a null one. A join that only tests for a partner stops at the
   * first, and each kind of join tries them in its own order.
   */
  private static boolean mayFailInSomePairs(BaseJoinExec join) {
    return (join.leftKeys().size() > 1
            && (ExpressionErrors.arePossibleIn(Scala.list(join.leftKeys()))
                || ExpressionErrors.arePossibleIn(Scala.list(join.rightKeys()))))
        || (LeftExistence$.MODULE$.unapply(join.joinType()).isDefined()
            && ExpressionErrors.arePossibleIn(Scala.list(join.condition().toList())));
  }

  public static List<NamedExpression> computedColumns(SparkPlan node) {
    if (node instanceof ProjectExec project) {
      return Scala.list(project.projectList());
    }
    return node instanceof BaseAggregateExec aggregate
        ? Scala.list(aggregate.resultExpressions())
        : List.of();
  }

  /** A broadcast join is settled once its broadcast has started. */
  private static boolean mayBePlannedAgain(PlanPosition join) {
    for (PlanPosition side : join.children) {
      if (side.node instanceof BroadcastQueryStageExec) {
        return false;
      } else if (side.node instanceof BroadcastExchangeLike) {
        return !startsAtOnce(side);
      }
    }
    return mayBroadcastLater();
  }

  /** AQE can drop an exchange only while it waits for another stage. */
  public static boolean startsAtOnce(PlanPosition exchange) {
    return exchange.all().stream()
        .skip(1)
        .map(below -> below.node)
        .noneMatch(
            node ->
                node instanceof Exchange
                    || node instanceof QueryStageExec
                    || node instanceof InMemoryTableScanExec);
  }

  private static boolean mayBroadcastLater() {
    SQLConf session = SQLConf.get();
    Object threshold =
        session
            .getConf(SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD())
            .getOrElse(session::autoBroadcastJoinThreshold);
    // A side that is more than one stage is held to the threshold of static plans.
    return (Long) threshold >= 0 || session.autoBroadcastJoinThreshold() >= 0;
  }
}
