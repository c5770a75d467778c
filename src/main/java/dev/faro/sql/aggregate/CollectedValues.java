package dev.faro.sql.aggregate;

import dev.faro.column.ColumnTypes;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import scala.Option;

/**
 * Builds the plan in which an aggregate's keys and inputs cross its exchange as they are. All of
 * its operators are Spark's own.
 */
final class CollectedValues {
  /** Marks the aggregate of such a plan. */
  static final TreeNodeTag<Boolean> GROUPS_ONCE = new TreeNodeTag<>("faro.groupsOnce");

  private final ObjectHashAggregateExec partial;

  /** The columns that are shuffled. */
  private final List<NamedExpression> columns;

  private final List<AggregateExpression> calls;

  CollectedValues(ObjectHashAggregateExec partial) {
    this.partial = partial;
    this.columns = Scala.list(partial.groupingExpressions());
    this.calls = Scala.list(partial.aggregateExpressions()).stream().map(this::complete).toList();
  }

  /** The inputs of some of the functions. */
  static List<Expression> inputsOf(
      List<AggregateExpression> calls, Predicate<AggregateExpression> which) {
    return calls.stream()
        .filter(which)
        .flatMap(call -> Scala.list(call.aggregateFunction().children()).stream())
        .toList();
  }

  /** Whether the only function is a set of flat values, so that a map task may drop equal rows. */
  static boolean isOneSet(List<AggregateExpression> calls) {
    return calls.size() == 1
        && AggregateFunctions.collectsSet(calls.get(0))
        && ColumnTypes.isFlat(calls.get(0).aggregateFunction().children().head().dataType());
  }

  /** Returns the replacement for the final aggregate above this exchange. */
  SparkPlan groupedAs(ObjectHashAggregateExec last, FaroExchangeExec exchange) {
    SparkPlan values = new ProjectExec(Scala.seq(columns), partial.child());
    // AQE finds the logical node of a stage through the tags of its top operator.
    values.copyTagsFrom(partial);
    if (isOneSet(calls)) {
      values = distinct(values);
      values.copyTagsFrom(partial);
    }
    SparkPlan shuffled =
        exchange.copyWith(values, exchange.decision().withSchema(values.schema(), exchange.conf()));
    shuffled.copyTagsFrom(exchange);
    // AQE knows that an aggregate is empty only if it lies directly on its stage.
    SparkPlan aggregate =
        new ObjectHashAggregateExec(
            last.requiredChildDistributionExpressions(),
            /* isStreaming= */ false,
            last.numShufflePartitions(),
            last.groupingExpressions(),
            Scala.seq(calls),
            last.aggregateAttributes(),
            0,
            last.resultExpressions(),
            shuffled);
    aggregate.copyTagsFrom(last);
    aggregate.setTagValue(GROUPS_ONCE, true);
    return aggregate;
  }

  /** Returns the call that reads the shuffled columns, to which it adds its inputs. */
  private AggregateExpression complete(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    UnaryOperator<Expression> toColumn =
        AggregateFunctions.collects(call)
            ? this::columnOf
            : input ->
                input.transformUp(
                    Scala.total(part -> part instanceof Attribute ? columnOf(part) : part));
    return new AggregateExpression(
        (AggregateFunction) function.mapChildren(toColumn::apply),
        Complete$.MODULE$,
        false,
        Option.empty(),
        call.resultId());
  }

  private Attribute columnOf(Expression value) {
    for (NamedExpression column : columns) {
      Expression held = column instanceof Alias alias ? alias.child() : (Expression) column;
      // Only their hashes tell the literals 0.0 and -0.0 apart.
      if (held.semanticEquals(value) && held.semanticHash() == value.semanticHash()) {
        return column.toAttribute();
      }
    }
    // Spark gives a normalized floating-point key the id of the column that it is made from.
    NamedExpression column =
        value instanceof Attribute plain
                && columns.stream().noneMatch(key -> key.exprId().equals(plain.exprId()))
            ? plain
            : Columns.alias(value, "value", NamedExpression$.MODULE$.newExprId());
    columns.add(column);
    return column.toAttribute();
  }

  private static SparkPlan distinct(SparkPlan input) {
    List<NamedExpression> all = List.copyOf(Scala.list(input.output()));
    return new HashAggregateExec(
        Option.empty(),
        /* isStreaming= */ false,
        Option.empty(),
        Scala.seq(all),
        Scala.seq(List.of()),
        Scala.seq(List.of()),
        0,
        Scala.seq(all),
        input);
  }
}
