package dev.faro.sql.sort;

import dev.faro.column.ColumnTypes;
import dev.faro.comet.Comet;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.OperatorList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * Checks whether Faro can replace a {@code SortExec}, alone or with the aggregate or window group
 * limit above it, and converts Spark's {@code SortOrder}s to Faro's sort keys.
 */
public final class SortPlans {
  private SortPlans() {}

  /** Declines unless Faro can sort the rows of this input in this order. */
  public static Declines requireSortable(Declines declines, SortExec sort) {
    List<SortOrder> keys = Scala.list(sort.sortOrder());
    return declines
        .unless(() -> !keys.isEmpty(), "the sort has no key")
        .unless(
            () -> keys.stream().allMatch(key -> KeyEncoder.supports(key.dataType())),
            "a sort key is nested, has a collation, or has another unsupported type")
        .unless(
            () -> OperatorInputs.typesOf(sort).stream().noneMatch(ColumnTypes::hasNarrowElements),
            "an array or a map of booleans, bytes or shorts takes less memory in Spark's rows");
  }

  /**
   * Declines unless one of Faro's sorts can replace both a node and the sort that exists for it.
   *
   * @param groupKeys the leading sort keys, by which the node tells groups apart
   * @param belowExchange whether its rows are about to become columns in any case
   */
  public static Declines requireOwnSort(
      Declines declines, SparkPlan node, int groupKeys, boolean belowExchange) {
    List<SortOrder> wanted = Scala.list(node.requiredChildOrdering().head());
    SparkPlan child = node.children().head();
    if (!(child instanceof SortExec sort
        && OperatorList.SORTS.has(sort)
        && isExactly(sort, wanted))) {
      declines.because("its input is in order without a sort of its own");
      return declines;
    }
    declines
        .unless(() -> !Comet.isIn(SparkEnv.get().conf()), "the application uses Comet")
        .ifPresent(() -> OperatorInputs.whyNoOperatorAbove(sort.child()))
        .unless(
            () -> belowExchange || OperatorInputs.givesTables(sort.child()),
            "its sort reads rows that Spark computes, and not columns")
        .ifPresent(
            () ->
                ColumnTypes.whyUnknown(sort.schema())
                    .map(why -> "a column has a type that Faro does not know"))
        // Spark sorts 0.0 and -0.0 as equal, and then tells groups apart by their bytes.
        .unless(
            () ->
                wanted.subList(0, groupKeys).stream()
                    .map(SortOrder::dataType)
                    .noneMatch(type -> type instanceof FloatType || type instanceof DoubleType),
            "a key of its groups is a floating-point number")
        .unless(
            () -> wanted.stream().allMatch(key -> key.child() instanceof Attribute),
            "a sort key is computed");
    return requireSortable(declines, sort);
  }

  /** Returns the keys of an order whose expressions are columns of the input. */
  public static List<SortKey> keysOf(List<SortOrder> order, List<Attribute> input) {
    return Columns.bindAll(order, input).stream().map(SortKey::of).toList();
  }

  private static boolean isExactly(SortExec sort, List<SortOrder> wanted) {
    List<SortOrder> own = Scala.list(sort.sortOrder());
    return !sort.global()
        && own.size() == wanted.size()
        && IntStream.range(0, own.size()).allMatch(i -> own.get(i).semanticEquals(wanted.get(i)));
  }
}
