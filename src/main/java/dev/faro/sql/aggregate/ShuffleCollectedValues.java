package dev.faro.sql.aggregate;

import dev.faro.column.ColumnTypes;
import dev.faro.comet.Comet;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.ExchangeGuard;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.safety.AdaptiveJoins;
import dev.faro.sql.safety.ExpressionErrors;
import dev.faro.sql.safety.OrderSensitivity;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.SharedSubexpressions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/**
 * Makes {@code collect_list} and {@code collect_set} shuffle their values, and group them once
 * after the exchange. Spark groups them on both sides, sorts each time that it has over 128 keys,
 * and shuffles serialized lists that no columnar encoding can see into.
 */
public final class ShuffleCollectedValues extends Rule<SparkPlan> {
  /** The values join the generated code of their stage, which must stay short enough to compile. */
  private static final int MAX_OPERANDS = 64;

  private final SparkConf conf;

  public ShuffleCollectedValues(SparkConf conf) {
    this.conf = conf;
  }

  @Override
  public SparkPlan apply(SparkPlan query) {
    // The stage gets another size, by which AQE may choose another join.
    ExchangeGuard guard =
        new ExchangeGuard(
            query,
            whole -> ExchangeGuard.exchangesBelow(whole, AdaptiveJoins::whyReplanningCouldFail));
    return Rewrite.COLLECT
        .ofEachNode(conf, (node, settings) -> replace(node, settings, guard))
        .apply(query);
  }

  private static SparkPlan replace(SparkPlan node, Setting.Source settings, ExchangeGuard guard) {
    return node instanceof ObjectHashAggregateExec last
            && last.child() instanceof FaroExchangeExec exchange
            && exchange.child() instanceof ObjectHashAggregateExec partial
            && isPair(partial, last)
            && fits(partial, settings, Declines.of(Rewrite.COLLECT, exchange))
            && guard.allows(Rewrite.COLLECT, exchange)
        ? new CollectedValues(partial).groupedAs(last, exchange)
        : node;
  }

  private static boolean isPair(ObjectHashAggregateExec partial, ObjectHashAggregateExec last) {
    List<AggregateExpression> before = Scala.list(partial.aggregateExpressions());
    List<AggregateExpression> after = Scala.list(last.aggregateExpressions());
    return OperatorList.OBJECT_AGGREGATES.has(partial)
        && OperatorList.OBJECT_AGGREGATES.has(last)
        && partial.groupingExpressions().nonEmpty()
        && before.stream().anyMatch(AggregateFunctions::collects)
        && before.stream().allMatch(call -> call.mode() instanceof Partial$)
        && after.stream().allMatch(call -> call.mode() instanceof Final$)
        && resultIds(before).equals(resultIds(after));
  }

  private static List<ExprId> resultIds(List<AggregateExpression> calls) {
    return calls.stream().map(AggregateExpression::resultId).toList();
  }

  private static boolean fits(
      ObjectHashAggregateExec partial, Setting.Source settings, Declines declines) {
    List<AggregateExpression> calls = Scala.list(partial.aggregateExpressions());
    List<Expression> values = CollectedValues.inputsOf(calls, AggregateFunctions::collects);
    List<Expression> listed = CollectedValues.inputsOf(calls, AggregateFunctions::collectsList);
    List<Expression> computed =
        Stream.concat(
                Scala.list(partial.groupingExpressions()).stream().map(Expression.class::cast),
                values.stream())
            .distinct()
            .toList();
    return declines
        .unless(() -> !Comet.isIn(SparkEnv.get().conf()), "the application uses Comet")
        .unless(() -> Settings.COLUMN_SORT.from(settings), "FaroSort is turned off")
        .unless(() -> !partial.isStreaming(), "the aggregate is part of a streaming query")
        .unless(
            () -> calls.stream().allMatch(call -> call.filter().isEmpty() && !call.isDistinct()),
            "a function has a FILTER clause or is DISTINCT")
        .unless(
            () ->
                partial.subqueries().isEmpty()
                    && values.stream().allMatch(Expression::deterministic),
            "the aggregate has a subquery or a nondeterministic expression")
        // Spark interprets these values, and generated code would skip other parts of them.
        .unless(
            () -> values.stream().noneMatch(ShuffleCollectedValues::canFail),
            "computing a value could fail")
        .unless(
            () -> values.stream().mapToInt(ShuffleCollectedValues::operands).sum() <= MAX_OPERANDS,
            "its values have over " + MAX_OPERANDS + " operands")
        .unless(
            () -> !SharedSubexpressions.existIn(Scala.seq(values)),
            "its values have a part in common")
        .unless(
            () ->
                computed.stream().mapToInt(value -> ColumnTypes.leaves(value.dataType())).sum()
                    <= Settings.MAX_COLUMNS.from(settings),
            "its keys and values have more columns than " + Settings.MAX_COLUMNS.key())
        .unless(
            () ->
                partial
                    .groupingExpressions()
                    .forall(key -> KeyEncoder.supports(((Expression) key).dataType())),
            "a key is nested or has a collation")
        .unless(
            () -> values.stream().allMatch(value -> isPlainType(value.dataType())),
            "a value has a type that takes more memory as columns, or that Faro does not know")
        .unless(
            () ->
                CollectedValues.inputsOf(calls, AggregateFunctions::collectsSet).stream()
                    .noneMatch(
                        value ->
                            value
                                .dataType()
                                .existsRecursively(ShuffleCollectedValues::hasEqualSpellings)),
            "a set has floating-point numbers or collated strings")
        .unless(
            () ->
                listed.stream().anyMatch(ShuffleCollectedValues::isUnconditional)
                    || CollectedValues.isOneSet(calls),
            "Spark's partial aggregate may drop most of the values")
        .unless(
            () ->
                calls.stream()
                    .allMatch(
                        call -> AggregateFunctions.collects(call) || mayRunOnce(call, listed)),
            "another function could round or overflow differently, or has a computed or long input")
        .isAccepted();
  }

  private static boolean canFail(Expression value) {
    return value.getClass() == CreateNamedStruct.class
        ? value.children().exists(ShuffleCollectedValues::canFail)
        : ExpressionErrors.arePossibleIn(List.of(value));
  }

  /** The fields of a struct do not count, since they are limited as columns. */
  private static int operands(Expression value) {
    List<Expression> children = Scala.list(value.children());
    return (value.getClass() == CreateNamedStruct.class ? 0 : children.size())
        + children.stream().mapToInt(ShuffleCollectedValues::operands).sum();
  }

  private static boolean isPlainType(DataType type) {
    return ColumnTypes.hasFlatLeaves(type) && !ColumnTypes.hasNarrowElements(type);
  }

  /** Whether such values are equal depends on how Spark holds them at that moment. */
  private static boolean hasEqualSpellings(DataType type) {
    return type instanceof FloatType
        || type instanceof DoubleType
        || (type instanceof StringType && !KeyEncoder.supports(type));
  }

  /** A list leaves nulls out, so a condition is a common way to collect only a few rows. */
  private static boolean isUnconditional(Expression value) {
    return !(value instanceof If || value instanceof CaseWhen);
  }

  /** Whether a function gives Spark's result from all rows of its group, which add few bytes. */
  private static boolean mayRunOnce(AggregateExpression call, List<Expression> listed) {
    AggregateFunction function = call.aggregateFunction();
    return (AggregateFunctions.pickOf(call).isPresent()
            || OrderSensitivity.of(function) == OrderSensitivity.NONE)
        && AggregateFunctions.hasPlainInputs(call)
        && Scala.list(function.references()).stream()
            .allMatch(
                column ->
                    ColumnTypes.isFlat(column.dataType())
                        && (UnsafeRow.isMutable(column.dataType())
                            || listed.stream().anyMatch(column::semanticEquals)));
  }
}
