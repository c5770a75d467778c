package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanWalk;
import java.util.Optional;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/**
 * Finds sort-merge joins and limits that avoid an error only because they stop reading sorted input
 * early. If a stage shrinks, AQE may choose a broadcast join instead, which reads all of that
 * input.
 */
public final class SkippedErrors {
  private SkippedErrors() {}

  /**
   * Returns the reason, if an expression that can fail lies between the node and the sort below it.
   */
  public static Optional<String> whySmallerInputCouldFail(SparkPlan node) {
    // A projection below a limit may drop the keys, and with them the ordering that it declares.
    boolean stopsEarly =
        node instanceof SortMergeJoinExec
            || (node instanceof TakeOrderedAndProjectExec top
                && top.child().outputOrdering().nonEmpty())
            || ((node instanceof LimitExec || node instanceof WindowGroupLimitExec)
                && PlanWalk.CHILDREN
                    .nodes(node, SkippedErrors::isLazy)
                    .anyMatch(SortMergeJoinExec.class::isInstance));
    boolean mayFail =
        stopsEarly
            && Scala.list(node.children()).stream()
                .flatMap(child -> PlanWalk.CHILDREN.nodes(child, SkippedErrors::isLazy))
                .filter(SkippedErrors::isLazy)
                .anyMatch(SkippedErrors::canFail);
    return mayFail
        ? Optional.of(
            "AQE could choose a join that reads sorted rows on which an expression can fail")
        : Optional.empty();
  }

  /**
   * Whether the node can fail on sorted rows, as they come in order. Once AQE has removed the sort
   * and the exchange above it, a limit or a join may read only some of them.
   */
  static boolean canFailOnSortedRows(SparkPlan node) {
    return (node instanceof BaseJoinExec || node instanceof FilterExec)
        && canFail(node)
        && PlanWalk.CHILDREN
            .nodes(node, SkippedErrors::isLazy)
            .anyMatch(below -> below instanceof SortExec || below instanceof SortMergeJoinExec);
  }

  /** Spark 4 plans a scalar subquery as a single join, which fails on a second match. */
  private static boolean canFail(SparkPlan node) {
    return ExpressionErrors.arePossibleIn(Scala.list(node.expressions()))
        || (node instanceof BaseJoinExec join && join.joinType().toString().equals("LeftSingle"));
  }

  /** A sort and an exchange read all of their input, whatever their consumer reads. */
  private static boolean isLazy(SparkPlan node) {
    return !(node instanceof SortExec || node instanceof Exchange || node.children().isEmpty());
  }
}
