package dev.faro.sql.sort;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Setting;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.project.ReplaceProjections;
import dev.faro.sql.safety.BuiltInCode;
import dev.faro.sql.safety.ExpressionErrors;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroSortExec;
import org.apache.spark.sql.faro.SharedSubexpressions;

/** Replaces a sort by {@code FaroSort} where its child gives Faro's columnar batches. */
public final class ReplaceSorts {
  private ReplaceSorts() {}

  public static SparkPlan replace(SparkPlan node, Setting.Source settings) {
    if (!(node instanceof SortExec sort && OperatorList.SORTS.has(sort))) {
      return node;
    }
    SparkPlan input = Rewrite.PROJECT.apply(sort.child(), settings, ReplaceProjections::belowSort);
    return fits(sort, input)
        ? new FaroSortExec(
            sort.sortOrder(),
            sort.global(),
            input,
            sort.testSpillFrequency(),
            new SortExecution(/* groupsAreCopied= */ false))
        : node;
  }

  /** Returns the sort below an aggregate that collects, for keys that it is known to take. */
  public static SparkPlan sortedToCollect(SparkPlan input, List<SortOrder> order) {
    return new FaroSortExec(
        Scala.seq(order),
        /* isGlobal= */ false,
        input,
        0,
        new SortExecution(/* groupsAreCopied= */ true));
  }

  private static boolean fits(SortExec sort, SparkPlan input) {
    List<Expression> keys = Scala.list(sort.sortOrder()).stream().map(SortOrder::child).toList();
    Declines declines =
        Declines.of(Rewrite.SORT, sort)
            .ifPresent(() -> OperatorInputs.whyNoOperatorAbove(input))
            .unless(
                () -> OperatorInputs.givesTables(input),
                "the sort reads rows that Spark computes, and not columns");
    return SortPlans.requireSortable(declines, sort)
        .unless(
            () -> BuiltInCode.hasPlainExpressions(sort),
            "a sort key has a user's function or a nondeterministic expression")
        // Spark computes the first key of every row, and a later one only to break a tie.
        .unless(
            () ->
                !ExpressionErrors.arePossibleIn(
                    keys.stream().skip(1).filter(key -> !(key instanceof Attribute)).toList()),
            "a sort key after the first could fail")
        .unless(
            () -> !SharedSubexpressions.existIn(Scala.seq(keys)),
            "the sort keys have a part in common")
        .unless(
            () -> !isFasterAsRows(sort),
            "Spark's radix sort is faster for nested rows with one key of fixed width")
        .isAccepted();
  }

  /**
   * Gathering a row misses the processor's cache once for each leaf of its columns, and Spark's
   * sorter misses it once. That decides where Spark needs no comparison of rows either.
   */
  private static boolean isFasterAsRows(SortExec sort) {
    return !OperatorInputs.typesOf(sort).stream().allMatch(ColumnTypes::isFlat)
        && sort.conf().enableRadixSort()
        && sort.sortOrder().size() == 1
        && SortPrefixUtils.canSortFullyWithPrefix(sort.sortOrder().head());
  }
}
