package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** Recognizes sort-merge joins that spare Spark an error by not reading part of their input. */
public final class SkippedErrors {
  private SkippedErrors() {}

  /**
   * A sort-merge join stops reading one side where the other ends, which spares the operators that
   * come after that side's sort. The broadcast join that a smaller stage may bring reads it all.
   */
  public static boolean mayComeOutIfSmaller(SparkPlan node) {
    // So does a limit on rows that a join has already put in its order.
    boolean stopsEarly =
        node instanceof SortMergeJoinExec
            || (node instanceof TakeOrderedAndProjectExec top
                && top.child().outputOrdering().nonEmpty());
    return stopsEarly && node.children().exists(SkippedErrors::mayFailAfterSort);
  }

  private static boolean mayFailAfterSort(SparkPlan node) {
    return !(node instanceof SortExec || node instanceof Exchange || node.children().isEmpty())
        && (ExpressionErrors.arePossibleIn(Scala.list(node.expressions()))
            || node.children().exists(SkippedErrors::mayFailAfterSort));
  }
}
