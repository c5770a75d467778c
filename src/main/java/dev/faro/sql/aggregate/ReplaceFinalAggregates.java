package dev.faro.sql.aggregate;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.RowLayout;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.FaroExchanges;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.faro.FaroAggregateExec;

/** Replaces a final hash aggregate by {@code FaroHashAggregate} where it reads an exchange. */
public final class ReplaceFinalAggregates {
  private ReplaceFinalAggregates() {}

  public static SparkPlan replace(SparkPlan node, Setting.Source settings) {
    return node instanceof HashAggregateExec aggregate && isFinal(aggregate) && fits(aggregate)
        ? FaroAggregateExec.like(
            aggregate,
            aggregate.child(),
            new AggregateExecution(Settings.MAX_GROUPS.from(settings)))
        : node;
  }

  /** Only an aggregate that needs all the rows of each group asks for a distribution. */
  private static boolean isFinal(HashAggregateExec aggregate) {
    return OperatorList.HASH_AGGREGATES.has(aggregate)
        && aggregate.requiredChildDistributionExpressions().isDefined();
  }

  private static boolean fits(HashAggregateExec aggregate) {
    List<NamedExpression> keys = Scala.list(aggregate.groupingExpressions());
    List<AggregateExpression> functions = Scala.list(aggregate.aggregateExpressions());
    List<Attribute> input = Scala.list(aggregate.child().output());
    return Declines.of(Rewrite.AGGREGATE, aggregate)
        .ifPresent(() -> OperatorInputs.whyNoOperatorAbove(aggregate.child()))
        .unless(
            () -> FaroExchanges.readsExchange(aggregate.child()),
            "the aggregate does not read one of Faro's exchanges directly")
        .unless(() -> !aggregate.isStreaming(), "the aggregate is part of a streaming query")
        .unless(() -> !keys.isEmpty(), "the aggregate has no grouping key")
        .unless(
            () -> keys.stream().allMatch(Attribute.class::isInstance), "a grouping key is computed")
        .unless(
            () -> functions.stream().allMatch(AggregateFunctions::mergesBuffers),
            "a function reads input rows, and not partial buffers")
        .unless(
            () -> functions.stream().allMatch(ReplaceFinalAggregates::isKnown),
            "a function is not count, sum, avg, min, max or a bitwise one")
        .unless(
            () -> input.size() <= RowLayout.MAX_FIELDS,
            "the aggregate has more than " + RowLayout.MAX_FIELDS + " keys and buffers")
        .unless(
            () -> input.stream().map(Attribute::dataType).allMatch(KeyEncoder::supports),
            "a key or a buffer is nested, has a collation, or has another unsupported type")
        .unless(
            () -> AggregateFunctions.readsKeysThenBuffers(aggregate),
            "the aggregate's input is not its keys followed by its buffers")
        .isAccepted();
  }

  private static boolean isKnown(AggregateExpression function) {
    return AggregateFunctions.isArithmetic(function) || AggregateFunctions.isMinOrMax(function);
  }
}
