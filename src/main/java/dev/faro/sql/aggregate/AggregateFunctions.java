package dev.faro.sql.aggregate;

import dev.faro.operator.aggregate.BufferMerge;
import dev.faro.operator.aggregate.RowPick;
import dev.faro.shim.Scala;
import dev.faro.sql.partialaggregate.SingleRowBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitXorAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.MinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;

/** Lists the aggregate functions that Faro's aggregates know, by how their buffers are merged. */
final class AggregateFunctions {
  /** Their buffers have a fixed width, and a group's first row can be taken as its buffer. */
  private static final Set<Class<?>> ARITHMETIC =
      Set.of(
          Average.class, BitAndAgg.class, BitOrAgg.class, BitXorAgg.class, Count.class, Sum.class);

  private static final Map<Class<?>, RowPick.Kind> PICKS =
      Map.of(
          First.class, RowPick.Kind.FIRST,
          Last.class, RowPick.Kind.LAST,
          Min.class, RowPick.Kind.MIN,
          Max.class, RowPick.Kind.MAX,
          MinBy.class, RowPick.Kind.MIN_BY,
          MaxBy.class, RowPick.Kind.MAX_BY);

  private AggregateFunctions() {}

  static boolean isArithmetic(AggregateExpression call) {
    return ARITHMETIC.contains(call.aggregateFunction().getClass());
  }

  static boolean isMinOrMax(AggregateExpression call) {
    return pickOf(call)
        .filter(kind -> kind == RowPick.Kind.MIN || kind == RowPick.Kind.MAX)
        .isPresent();
  }

  /** Returns how the function picks one of its group's rows, if it does. */
  static Optional<RowPick.Kind> pickOf(AggregateExpression call) {
    return Optional.ofNullable(PICKS.get(call.aggregateFunction().getClass()));
  }

  static boolean collects(AggregateExpression call) {
    return collectsList(call) || collectsSet(call);
  }

  static boolean collectsList(AggregateExpression call) {
    return call.aggregateFunction().getClass() == CollectList.class;
  }

  static boolean collectsSet(AggregateExpression call) {
    return call.aggregateFunction().getClass() == CollectSet.class;
  }

  /** Spark computes the input of a function that picks a row only for some rows. */
  static boolean hasPlainInputs(AggregateExpression call) {
    boolean arithmetic = isArithmetic(call);
    return Scala.list(call.aggregateFunction().children()).stream()
        .allMatch(
            input ->
                input instanceof Attribute
                    || (arithmetic
                        && SingleRowBuffer.isPlainValue(input)
                        && input
                            .collectLeaves()
                            .forall(leaf -> leaf instanceof Attribute || leaf instanceof Literal)));
  }

  static boolean mergesBuffers(AggregateExpression call) {
    return call.mode() instanceof Final$ || call.mode() instanceof PartialMerge$;
  }

  /** The functions must be declarative. */
  static BufferMerge mergeOf(List<Attribute> keys, List<AggregateExpression> calls) {
    List<Attribute> buffers = new ArrayList<>();
    List<Attribute> inputBuffers = new ArrayList<>();
    List<Expression> expressions = new ArrayList<>();
    for (AggregateExpression call : calls) {
      DeclarativeAggregate function = (DeclarativeAggregate) call.aggregateFunction();
      buffers.addAll(Scala.list(function.aggBufferAttributes()));
      inputBuffers.addAll(Scala.list(function.inputAggBufferAttributes()));
      expressions.addAll(Scala.list(function.mergeExpressions()));
    }
    return new BufferMerge(keys, buffers, inputBuffers, expressions);
  }

  /** Returns how all the functions of an aggregate merge their buffers. */
  static BufferMerge mergeOf(BaseAggregateExec aggregate) {
    return mergeOf(
        Scala.list(aggregate.groupingExpressions()).stream()
            .map(NamedExpression::toAttribute)
            .toList(),
        Scala.list(aggregate.aggregateExpressions()));
  }

  /** Spark finds buffers by their position, since a copy may have given them other ids. */
  static boolean readsKeysThenBuffers(BaseAggregateExec aggregate) {
    List<Attribute> input = Scala.list(aggregate.child().output());
    BufferMerge merge = mergeOf(aggregate);
    return input.size() == merge.types().size()
        && IntStream.range(0, merge.keys().size())
            .allMatch(i -> input.get(i).exprId().equals(merge.keys().get(i).exprId()));
  }
}
