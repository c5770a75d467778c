package dev.faro.sql.join;

import dev.faro.column.ColumnTypes;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.faro.FaroOperatorExec;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.faro.FaroSortMergeJoinExec;

/**
 * Puts Spark's joins and projections back where their consumer does not suit Faro's. Those are
 * planned from the leaves up, before their consumer is known.
 */
public final class RestoreSparksJoins extends Rule<SparkPlan> {
  /** With fewer columns, generated code joins rows faster than Faro joins and then builds them. */
  private static final int MIN_COLUMNS_FOR_ROWS = 8;

  public RestoreSparksJoins() {}

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return forReaderOfRows(plan).transformDown(Scala.total(RestoreSparksJoins::fitInputs));
  }

  private static SparkPlan fitInputs(SparkPlan consumer) {
    if (consumer instanceof FaroOperatorExec
        || consumer instanceof FaroExchangeExec
        || consumer instanceof FaroMergeMapsExec) {
      return consumer;
    } else if (consumer instanceof SortMergeJoinExec) {
      // It releases its inputs when it ends early, without saying of which partition. A sort can
      // then move its rows to disk, but the rest of a join's output has no bound.
      return consumer.mapChildren(
          side -> restore(side, "one of Spark's joins reads it, and may end early"));
    }
    return consumer.mapChildren(RestoreSparksJoins::forReaderOfRows);
  }

  private static SparkPlan forReaderOfRows(SparkPlan input) {
    SparkPlan source = input;
    while (source instanceof FaroProjectExec project) {
      source = project.child();
    }
    return source instanceof FaroSortMergeJoinExec
            && ColumnTypes.leaves(input.schema()) < MIN_COLUMNS_FOR_ROWS
        ? restore(input, "its few columns are read as rows")
        : input;
  }

  private static SparkPlan restore(SparkPlan node, String reason) {
    if (node instanceof FaroSortMergeJoinExec join) {
      Declines.of(Rewrite.JOIN, node).because(reason);
      return withTagsOf(
          node,
          new SortMergeJoinExec(
              join.leftKeys(),
              join.rightKeys(),
              join.joinType(),
              join.condition(),
              restore(join.left(), reason),
              restore(join.right(), reason),
              join.isSkewJoin()));
    } else if (node instanceof FaroProjectExec project) {
      Declines.of(Rewrite.PROJECT, node).because(reason);
      return withTagsOf(
          node, new ProjectExec(project.projectList(), restore(project.child(), reason)));
    }
    // These read all of their input before they give a row.
    return node instanceof SortExec || node instanceof FaroOperatorExec || node instanceof Exchange
        ? node
        : node.mapChildren(input -> restore(input, reason));
  }

  private static SparkPlan withTagsOf(SparkPlan replaced, SparkPlan replacement) {
    replacement.copyTagsFrom(replaced);
    return replacement;
  }
}
