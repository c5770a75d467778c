package dev.faro.sql.partialaggregate;

import dev.faro.column.ColumnTypes;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.exchange.write.RowOutlet;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanPosition;
import dev.faro.sql.plan.Rules;
import dev.faro.sql.runtimefilter.KeyLineage;
import dev.faro.sql.safety.DeterministicOutput;
import dev.faro.sql.safety.OrderSensitivity;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DecimalAddNoOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.faro.FaroCombineExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.types.Decimal;

/** Puts the node that judges a partial aggregate below one that feeds an exchange. */
public final class BypassPartialAggregates {
  /** One method writes a row's columns, and the JIT compiles it only if it is small. */
  private static final int MAX_COLUMNS = 32;

  /** A column takes up to three of the 255 parameter slots of a generated method. */
  private static final int MAX_INPUT_COLUMNS = 80;

  private BypassPartialAggregates() {}

  /** Takes an exchange, and returns it with the node if its input can have one. */
  public static SparkPlan judgeBelow(SparkPlan exchange, Setting.Source settings) {
    SparkPlan input = exchange.children().head();
    if (input instanceof FaroMergeMapsExec) {
      return Rules.withChild(exchange, judgeBelow(input, settings));
    }
    return OperatorList.HASH_AGGREGATES.has(input) && mayBePassed((HashAggregateExec) input)
        ? Rules.withChild(exchange, judged((HashAggregateExec) input, settings))
        : exchange;
  }

  private static SparkPlan judged(HashAggregateExec aggregate, Setting.Source settings) {
    AggregateBypass combiner =
        new AggregateBypass(
            Settings.COMBINE_TRIAL_ROWS.from(settings),
            DeterministicOutput.comeInOrderFrom(new PlanPosition(aggregate.child())),
            new RowOutlet());
    return Rules.withChild(
        aggregate,
        new FaroCombineExec(
            KeyLineage.hashOf(keysOf(aggregate)),
            Scala.seq(groupOfOneRow(aggregate)),
            combiner,
            aggregate.child()));
  }

  /**
   * An aggregate that asks for no distribution is always followed by one that merges its groups.
   * That one meets the rows that passed before the groups that did not, so their order must not
   * matter.
   */
  private static boolean mayBePassed(HashAggregateExec aggregate) {
    int columns =
        aggregate.groupingExpressions().size() + aggregate.aggregateBufferAttributes().size();
    return aggregate.requiredChildDistributionExpressions().isEmpty()
        && !aggregate.isStreaming()
        && !(aggregate.child() instanceof FaroCombineExec)
        && aggregate.groupingExpressions().nonEmpty()
        && aggregate.output().size() == columns
        && columns <= MAX_COLUMNS
        && aggregate.output().forall(column -> ColumnTypes.isFlat(column.dataType()))
        && aggregate.child().output().size() <= MAX_INPUT_COLUMNS
        && aggregate.subqueries().isEmpty()
        && Scala.list(aggregate.expressions()).stream().allMatch(Expression::deterministic)
        && Scala.list(aggregate.aggregateExpressions()).stream()
            .allMatch(
                function ->
                    (function.mode() instanceof Partial$
                            || function.mode() instanceof PartialMerge$)
                        && function.filter().isEmpty()
                        && OrderSensitivity.of(function.aggregateFunction())
                            == OrderSensitivity.NOTHING)
        && !FaroCombineExec.shareSubexpression(Scala.seq(inputsOf(aggregate)))
        && Scala.list(aggregate.aggregateExpressions()).stream()
            .noneMatch(BypassPartialAggregates::repeatsComputedInput)
        && readsOwnInput(aggregate);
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
    List<Expression> fields = bufferOfOneRow(function);
    return Scala.list(function.aggregateFunction().children()).stream()
        .anyMatch(input -> !isPlainValue(input) && occurrences(input, fields) > 1);
  }

  private static boolean isPlainValue(Expression input) {
    boolean converts = input instanceof Cast || input instanceof UnscaledValue;
    return (converts ? input.children().head() : input).children().isEmpty();
  }

  private static int occurrences(Expression part, List<Expression> trees) {
    return trees.stream()
        .mapToInt(tree -> tree.equals(part) ? 1 : occurrences(part, Scala.list(tree.children())))
        .sum();
  }

  private static List<Expression> groupOfOneRow(HashAggregateExec aggregate) {
    List<Expression> fields = new ArrayList<>(keysOf(aggregate));
    Scala.list(aggregate.aggregateExpressions())
        .forEach(function -> fields.addAll(bufferOfOneRow(function)));
    return fields;
  }

  /** Spark may bind a merged buffer by its position, where a copy has given it other ids. */
  private static boolean readsOwnInput(HashAggregateExec aggregate) {
    return Scala.list(aggregate.aggregateExpressions()).stream()
        .flatMap(function -> bufferOfOneRow(function).stream())
        .allMatch(field -> field.references().subsetOf(aggregate.inputSet()));
  }

  private static List<Expression> bufferOfOneRow(AggregateExpression expression) {
    DeclarativeAggregate function = (DeclarativeAggregate) expression.aggregateFunction();
    List<ExprId> buffer =
        Scala.list(function.aggBufferAttributes()).stream()
            .map(AttributeReference::exprId)
            .toList();
    List<Expression> initial = Scala.list(function.initialValues());
    return Scala.list(
            expression.mode() instanceof Partial$
                ? function.updateExpressions()
                : function.mergeExpressions())
        .stream()
        .map(
            step ->
                step.transformUp(
                    Scala.total(
                        part ->
                            part instanceof AttributeReference field
                                    && buffer.contains(field.exprId())
                                ? initial.get(buffer.indexOf(field.exprId()))
                                : withoutZero(part))))
        .toList();
  }

  /** Adding to a wide decimal's zero would take a {@code BigDecimal} for each row. */
  private static Expression withoutZero(Expression step) {
    return step instanceof DecimalAddNoOverflowCheck sum
            && sum.right().dataType().equals(sum.dataType())
            && sum.left().foldable()
            && sum.left().eval(InternalRow.empty()) instanceof Decimal start
            && start.isZero()
        ? sum.right()
        : step;
  }
}
