package dev.faro.sql.sort;

import dev.faro.column.ColumnTypes;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroSortExec;

/**
 * Replaces a sort by {@code FaroSort} where its child gives Faro's columnar batches and its keys
 * are plain columns.
 */
public final class ReplaceSorts {
  private ReplaceSorts() {}

  public static SparkPlan replace(SparkPlan node) {
    return node instanceof SortExec sort && OperatorList.SORTS.has(sort) && fits(sort)
        ? new FaroSortExec(
            sort.sortOrder(),
            sort.global(),
            sort.child(),
            sort.testSpillFrequency(),
            new SortExecution())
        : node;
  }

  private static boolean fits(SortExec sort) {
    Declines declines =
        Declines.of(Rewrite.SORT, sort)
            .ifPresent(() -> OperatorInputs.whyNoOperatorAbove(sort.child()))
            .unless(
                () -> OperatorInputs.givesTables(sort.child()),
                "the sort reads rows that Spark computes, and not columns");
    return SortPlans.requireSortable(declines, sort)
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
