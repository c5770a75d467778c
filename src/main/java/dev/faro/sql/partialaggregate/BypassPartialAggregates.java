package dev.faro.sql.partialaggregate;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.exchange.write.WriteBufferHandle;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.ExchangeGuard;
import dev.faro.sql.plan.KeyHash;
import dev.faro.sql.plan.MapSideRule;
import dev.faro.sql.plan.MapStage;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.Rules;
import dev.faro.sql.safety.AdaptiveJoins;
import dev.faro.sql.safety.DeterministicOutput;
import dev.faro.sql.safety.OrderSensitivity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.SharedSubexpressions;

/**
 * Inserts {@code FaroCombine} below a partial hash aggregate that feeds an exchange. At run time
 * that node sends rows straight to the exchange if the aggregate does not reduce their number.
 */
public final class BypassPartialAggregates extends MapSideRule {
  /**
   * One generated method writes all columns of a row, and the JIT compiles it only if it is small.
   */
  private static final int MAX_COLUMNS = 32;

  /** A column takes up to three of the 255 parameter slots of a generated method. */
  private static final int MAX_INPUT_COLUMNS = 80;

  public BypassPartialAggregates(SparkConf conf) {
    super(Rewrite.COMBINE, conf);
  }

  @Override
  protected Optional<Supplier<SparkPlan>> change(
      FaroExchangeExec exchange, Setting.Source settings) {
    return MapStage.lastOperator(exchange) instanceof HashAggregateExec aggregate
            && isPartial(aggregate)
            && mayBeBypassed(aggregate, Declines.of(Rewrite.COMBINE, exchange))
        ? Optional.of(() -> MapStage.withLastOperator(exchange, withBypass(aggregate, settings)))
        : Optional.empty();
  }

  /**
   * Rows that bypass an aggregate make its stage larger, and they change the order of its groups,
   * which a function such as {@code sum(DISTINCT)} then adds up.
   */
  @Override
  protected Map<SparkPlan, String> exchangesToLeaveAlone(SparkPlan query) {
    return ExchangeGuard.exchangesBelow(query, BypassPartialAggregates::whyInputMustStay);
  }

  private static Optional<String> whyInputMustStay(SparkPlan consumer) {
    return Scala.list(consumer.expressions()).stream().anyMatch(OrderSensitivity::mattersTo)
        ? Optional.of("a later aggregate function depends on the order of its rows")
        : AdaptiveJoins.whyReplanningCouldFail(consumer);
  }

  private static SparkPlan withBypass(HashAggregateExec aggregate, Setting.Source settings) {
    AggregateBypass bypass =
        new AggregateBypass(
            Settings.COMBINE_TRIAL_ROWS.from(settings),
            DeterministicOutput.hasSameOrder(aggregate.child()),
            new WriteBufferHandle());
    return Rules.withChild(
        aggregate,
        new FaroCombineExec(
            KeyHash.of(keysOf(aggregate)),
            Scala.seq(groupOfOneRow(aggregate)),
            bypass,
            aggregate.child()));
  }

  /**
   * An aggregate that requires no distribution is always followed by one that merges its buffers.
   */
  private static boolean isPartial(HashAggregateExec aggregate) {
    return OperatorList.HASH_AGGREGATES.has(aggregate)
        && aggregate.requiredChildDistributionExpressions().isEmpty()
        && aggregate.groupingExpressions().nonEmpty()
        && !(aggregate.child() instanceof FaroCombineExec)
        && aggregate.output().size()
            == aggregate.groupingExpressions().size() + aggregate.aggregateBufferAttributes().size()
        && aggregate
            .aggregateExpressions()
            .forall(
                function ->
                    function.mode() instanceof Partial$
                        || function.mode() instanceof PartialMerge$);
  }

  private static boolean mayBeBypassed(HashAggregateExec aggregate, Declines declines) {
    List<AggregateExpression> functions = Scala.list(aggregate.aggregateExpressions());
    return declines
        .unless(() -> !aggregate.isStreaming(), "the aggregate is a streaming one")
        .unless(
            () ->
                aggregate.output().size() <= MAX_COLUMNS
                    && aggregate.child().output().size() <= MAX_INPUT_COLUMNS,
            "the aggregate has over %d columns or over %d input columns"
                .formatted(MAX_COLUMNS, MAX_INPUT_COLUMNS))
        .unless(
            () -> aggregate.output().forall(column -> ColumnTypes.isFlat(column.dataType())),
            "a key or buffer has a nested or interval type")
        .unless(
            () ->
                aggregate.subqueries().isEmpty()
                    && aggregate.expressions().forall(Expression::deterministic),
            "the aggregate has a subquery or a nondeterministic expression")
        .unless(
            () -> functions.stream().allMatch(function -> function.filter().isEmpty()),
            "a function has a FILTER clause")
        // The reducer gets the bypassed rows of a map before the groups that the map aggregated.
        .unless(
            () ->
                functions.stream()
                    .allMatch(
                        function ->
                            OrderSensitivity.of(function.aggregateFunction())
                                == OrderSensitivity.NONE),
            "a function could round, overflow or tie differently in another order of its rows")
        .unless(
            () ->
                !SharedSubexpressions.existIn(Scala.seq(inputsOf(aggregate)))
                    && functions.stream().noneMatch(BypassPartialAggregates::repeatsComputedInput),
            "an expression that Spark computes once would be computed several times")
        .unless(() -> readsOwnInput(aggregate), "the aggregate finds its input buffers by position")
        .isAccepted();
  }

  private static List<Expression> keysOf(HashAggregateExec aggregate) {
    return Scala.list(aggregate.groupingExpressions()).stream()
        .map(key -> key instanceof Alias alias ? alias.child() : (Expression) key)
        .toList();
  }

  private static List<Expression> inputsOf(HashAggregateExec aggregate) {
    return Scala.list(aggregate.aggregateExpressions()).stream()
        .filter(function -> function.mode() instanceof Partial$)
        .flatMap(function -> Scala.list(function.aggregateFunction().children()).stream())
        .toList();
  }

  /** An average or a decimal sum names its input several times, and Spark computes it once. */
  private static boolean repeatsComputedInput(AggregateExpression function) {
    List<Expression> fields = SingleRowBuffer.of(function);
    return Scala.list(function.aggregateFunction().children()).stream()
        .anyMatch(input -> !SingleRowBuffer.isPlainValue(input) && occurrences(input, fields) > 1);
  }

  private static int occurrences(Expression part, List<Expression> trees) {
    return trees.stream()
        .mapToInt(tree -> tree.equals(part) ? 1 : occurrences(part, Scala.list(tree.children())))
        .sum();
  }

  private static List<Expression> groupOfOneRow(HashAggregateExec aggregate) {
    List<Expression> fields = new ArrayList<>(keysOf(aggregate));
    Scala.list(aggregate.aggregateExpressions())
        .forEach(function -> fields.addAll(SingleRowBuffer.of(function)));
    return fields;
  }

  /** Spark may bind a merged buffer by its position, where a copy has given it other ids. */
  private static boolean readsOwnInput(HashAggregateExec aggregate) {
    return Scala.list(aggregate.aggregateExpressions()).stream()
        .flatMap(function -> SingleRowBuffer.of(function).stream())
        .allMatch(field -> field.references().subsetOf(aggregate.inputSet()));
  }
}
