package dev.faro.sql.aggregate;

import dev.faro.config.Setting;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.RowLayout;
import dev.faro.shim.Scala;
import dev.faro.sql.partialaggregate.SortBypass;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.MapStage;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.safety.OrderSensitivity;
import dev.faro.sql.sort.SortPlans;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroSortAggregateExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;

/**
 * Replaces a sort aggregate and its sort by {@code FaroSortAggregate}. Spark plans that pair on
 * both sides of an exchange when a buffer has no fixed width, as for {@code dropDuplicates}.
 */
public final class ReplaceSortAggregates {
  /** Before an exchange, the sort holds a column once for each function that picks from it. */
  private static final int MAX_COPIES = 2;

  private ReplaceSortAggregates() {}

  public static SparkPlan replace(SparkPlan node, Setting.Source settings) {
    if (node instanceof FaroExchangeExec exchange
        && MapStage.lastOperator(exchange) instanceof SortAggregateExec partial
        && isCandidate(partial, /* afterExchange= */ false)
        && fitsBeforeExchange(partial, Declines.of(Rewrite.SORT_AGGREGATE, exchange))) {
      // The reducer would add up the bypassed rows one by one, where Spark adds each map's total.
      boolean exact =
          functionsOf(partial).stream()
              .filter(AggregateFunctions::isArithmetic)
              .allMatch(ReplaceSortAggregates::isExactInAnyOrder);
      SortBypass bypass =
          exact ? SortBypass.below(exchange, inputOf(partial), settings) : SortBypass.NEVER;
      return MapStage.withLastOperator(exchange, like(partial, bypass));
    }
    return node instanceof SortAggregateExec aggregate
            && isCandidate(aggregate, /* afterExchange= */ true)
            && fitsAfterExchange(aggregate, Declines.of(Rewrite.SORT_AGGREGATE, aggregate))
        ? like(aggregate, SortBypass.NEVER)
        : node;
  }

  private static boolean isCandidate(SortAggregateExec aggregate, boolean afterExchange) {
    return OperatorList.SORT_AGGREGATES.has(aggregate)
        && aggregate.groupingExpressions().nonEmpty()
        && aggregate.requiredChildDistributionExpressions().isDefined() == afterExchange;
  }

  private static boolean fitsBeforeExchange(SortAggregateExec aggregate, Declines declines) {
    List<AggregateExpression> functions = functionsOf(aggregate);
    return requireKnown(aggregate, declines, /* belowExchange= */ true)
        .unless(
            () -> functions.stream().allMatch(call -> call.mode() instanceof Partial$),
            "a function merges buffers before the exchange")
        .unless(
            () -> functions.stream().allMatch(call -> call.filter().isEmpty()),
            "a function has a FILTER clause")
        .unless(
            () -> functions.stream().allMatch(AggregateFunctions::hasPlainInputs),
            "a function's input is computed")
        .unless(
            () -> mostCopiesOfLongColumn(functions) <= MAX_COPIES,
            "more than " + MAX_COPIES + " functions pick from one column of variable width")
        .unless(
            () -> aggregate.output().size() == AggregateFunctions.mergeOf(aggregate).types().size(),
            "the aggregate's output is not its keys followed by its buffers")
        .isAccepted();
  }

  private static boolean fitsAfterExchange(SortAggregateExec aggregate, Declines declines) {
    return requireKnown(aggregate, declines, /* belowExchange= */ false)
        .unless(
            () -> functionsOf(aggregate).stream().allMatch(AggregateFunctions::mergesBuffers),
            "a function reads input rows, and not partial buffers")
        .unless(
            () -> AggregateFunctions.readsKeysThenBuffers(aggregate),
            "the aggregate's input is not its keys followed by its buffers")
        .isAccepted();
  }

  private static Declines requireKnown(
      SortAggregateExec aggregate, Declines declines, boolean belowExchange) {
    List<AggregateExpression> functions = functionsOf(aggregate);
    List<AggregateExpression> arithmetic =
        functions.stream().filter(AggregateFunctions::isArithmetic).toList();
    return SortPlans.requireOwnSort(
            declines, aggregate, aggregate.groupingExpressions().size(), belowExchange)
        .unless(() -> !aggregate.isStreaming(), "the aggregate is part of a streaming query")
        .unless(
            () ->
                functions.stream()
                    .allMatch(
                        call ->
                            AggregateFunctions.isArithmetic(call)
                                || AggregateFunctions.pickOf(call).isPresent()),
            "a function is not first, last, min, max, min_by, max_by, count, sum, avg or a bitwise one")
        .unless(
            () ->
                functions.stream()
                    .map(ReplaceSortAggregates::lastBufferType)
                    .allMatch(KeyEncoder::supports),
            "a function compares values that are nested or have a collation")
        // Spark merges a group only when it is asked for it, and so may never meet an overflow.
        .unless(
            () ->
                arithmetic.stream().allMatch(call -> isExactInAnyOrder(call) || addsDoubles(call)),
            "a sum or an average could overflow")
        .unless(
            () ->
                AggregateFunctions.mergeOf(List.of(), arithmetic).types().size()
                    <= RowLayout.MAX_FIELDS,
            "the counts, sums and averages have more than " + RowLayout.MAX_FIELDS + " buffers");
  }

  private static long mostCopiesOfLongColumn(List<AggregateExpression> functions) {
    Map<Expression, Long> copies =
        functions.stream()
            .filter(call -> AggregateFunctions.pickOf(call).isPresent())
            .flatMap(call -> Scala.list(call.aggregateFunction().children()).stream())
            .filter(input -> !UnsafeRow.isMutable(input.dataType()))
            .collect(Collectors.groupingBy(Expression::canonicalized, Collectors.counting()));
    return copies.values().stream().max(Long::compare).orElse(0L);
  }

  /** A function that picks a row decides by this buffer. */
  private static DataType lastBufferType(AggregateExpression call) {
    return call.aggregateFunction().aggBufferAttributes().last().dataType();
  }

  private static boolean addsDoubles(AggregateExpression call) {
    return call.aggregateFunction().aggBufferAttributes().head().dataType() instanceof DoubleType;
  }

  private static boolean isExactInAnyOrder(AggregateExpression call) {
    return OrderSensitivity.of(call.aggregateFunction()) == OrderSensitivity.NONE;
  }

  private static SparkPlan like(SortAggregateExec aggregate, SortBypass bypass) {
    SparkPlan node =
        FaroSortAggregateExec.like(
            aggregate, inputOf(aggregate), new SortAggregateExecution(bypass));
    node.copyTagsFrom(aggregate);
    return node;
  }

  private static List<AggregateExpression> functionsOf(SortAggregateExec aggregate) {
    return Scala.list(aggregate.aggregateExpressions());
  }

  private static SparkPlan inputOf(SortAggregateExec aggregate) {
    return aggregate.child().children().head();
  }
}
