package dev.faro.sql.join;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.faro.FaroSortMergeJoinExec;

/**
 * Puts Spark's joins and projections back where one of Spark's sort-merge joins reads them row by
 * row. That join releases its inputs when it ends early, without saying of which partition. A sort
 * can then move its rows to disk, but the rest of a join's output has no bound.
 */
public final class RestoreBelowSparksJoins extends Rule<SparkPlan> {
  private static final String REASON = "one of Spark's joins reads it, and may end early";

  public RestoreBelowSparksJoins() {}

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformDown(
        Scala.total(
            node ->
                node instanceof SortMergeJoinExec && !(node instanceof FaroOperatorExec)
                    ? node.mapChildren(RestoreBelowSparksJoins::restore)
                    : node));
  }

  private static SparkPlan restore(SparkPlan node) {
    if (node instanceof FaroSortMergeJoinExec join) {
      Declines.of(Rewrite.JOIN, node).because(REASON);
      return withTagsOf(
          node,
          new SortMergeJoinExec(
              join.leftKeys(),
              join.rightKeys(),
              join.joinType(),
              join.condition(),
              restore(join.left()),
              restore(join.right()),
              join.isSkewJoin()));
    } else if (node instanceof FaroProjectExec project) {
      Declines.of(Rewrite.PROJECT, node).because(REASON);
      return withTagsOf(node, new ProjectExec(project.projectList(), restore(project.child())));
    }
    // These read all of their input before they give a row.
    return node instanceof SortExec || node instanceof FaroOperatorExec || node instanceof Exchange
        ? node
        : node.mapChildren(RestoreBelowSparksJoins::restore);
  }

  private static SparkPlan withTagsOf(SparkPlan replaced, SparkPlan replacement) {
    replacement.copyTagsFrom(replaced);
    return replacement;
  }
}
