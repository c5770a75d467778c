package dev.faro.sql.aggregate;

import dev.faro.operator.ProjectedTables;
import dev.faro.operator.aggregate.RowPick;
import dev.faro.operator.aggregate.SortAggregate;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.Sort;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import dev.faro.sql.partialaggregate.SingleRowBuffer;
import dev.faro.sql.partialaggregate.SortBypass;
import dev.faro.sql.sort.GroupingSortExecution;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroSortAggregateExec;
import org.apache.spark.sql.types.DataType;

/**
 * Executes Faro's replacement for a {@code SortAggregateExec} and its sort, by creating for each
 * partition a sort that merges the rows of each group. Before an exchange, each input row first
 * becomes the keys and buffers of a group of its own.
 */
final class SortAggregateExecution extends GroupingSortExecution {
  private static final long serialVersionUID = 1L;

  private final SortBypass bypass;

  SortAggregateExecution(SortBypass bypass) {
    super("rows aggregated as columns");
    this.bypass = bypass;
  }

  @Override
  protected Factory factory(SparkPlan node) {
    FaroSortAggregateExec aggregate = (FaroSortAggregateExec) node;
    SortAggregate.Spec spec = specOf(aggregate);
    int inputColumns = aggregate.child().output().size();
    List<Expression> fields =
        aggregate.requiredChildDistributionExpressions().isDefined()
            ? List.of()
            : singleRowGroup(aggregate);
    return (task, inputs) ->
        bypass.start(
            fields.isEmpty()
                ? inputs.get(0)
                : new ProjectedTables(inputs.get(0), inputColumns, fields),
            spec.keys(),
            1,
            rows -> new Sort(task, rows, spec.types(), spec.keys(), new SortAggregate(spec)));
  }

  private static SortAggregate.Spec specOf(FaroSortAggregateExec aggregate) {
    List<DataType> types = AggregateFunctions.mergeOf(aggregate).types();
    int next = aggregate.groupingExpressions().size();
    List<SortKey> keys =
        IntStream.range(0, next)
            .mapToObj(i -> new SortKey(i, KeyEncoder.of(types.get(i)), false, true))
            .toList();
    List<RowPick> picks = new ArrayList<>();
    List<AggregateExpression> arithmetic = new ArrayList<>();
    List<Integer> fixedColumns = new ArrayList<>();
    for (AggregateExpression call : Scala.list(aggregate.aggregateExpressions())) {
      int first = next;
      next += call.aggregateFunction().aggBufferAttributes().size();
      Optional<RowPick.Kind> pick = AggregateFunctions.pickOf(call);
      if (pick.isPresent()) {
        picks.add(new RowPick(pick.get(), first, next - 1));
      } else {
        arithmetic.add(call);
        IntStream.range(first, next).forEach(fixedColumns::add);
      }
    }
    IntStream output =
        Scala.optional(aggregate.resultColumns())
            .map(IntStream::of)
            .orElse(IntStream.range(0, types.size()));
    return new SortAggregate.Spec(
        types,
        keys,
        picks,
        AggregateFunctions.mergeOf(List.of(), arithmetic),
        fixedColumns,
        output.boxed().toList());
  }

  private static List<Expression> singleRowGroup(FaroSortAggregateExec aggregate) {
    List<Attribute> input = Scala.list(aggregate.child().output());
    return Stream.concat(
            Scala.list(aggregate.groupingExpressions()).stream().map(Expression.class::cast),
            Scala.list(aggregate.aggregateExpressions()).stream()
                .flatMap(call -> bufferOf(call).stream()))
        .map(field -> Columns.bind(field, input))
        .toList();
  }

  /**
   * The buffer of a function that picks a row starts with its inputs as they are, so that they need
   * no copy. Merging ignores the value of {@code max_by} beside a null.
   */
  private static List<Expression> bufferOf(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    if (function instanceof First first) {
      return List.of(first.child(), isSet(first.child(), first.ignoreNulls()));
    } else if (function instanceof Last last) {
      return List.of(last.child(), isSet(last.child(), last.ignoreNulls()));
    }
    return AggregateFunctions.isArithmetic(call)
        ? SingleRowBuffer.of(call)
        : Scala.list(function.children());
  }

  private static Expression isSet(Expression value, boolean ignoreNulls) {
    return ignoreNulls ? new IsNotNull(value) : Literal.TrueLiteral();
  }
}
