package dev.faro.operator.aggregate;

import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.NoOp$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.TungstenAggregationIterator;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.Iterator;

/**
 * How an aggregate merges rows of keys and buffers. The arithmetic is all Spark's.
 *
 * @param buffers the fields of a group after its keys
 * @param inputs the fields of a row
 * @param steps the new value of each of the buffers
 */
public record BufferMerge(
    List<Attribute> keys,
    List<Attribute> buffers,
    List<Attribute> inputs,
    List<Expression> steps,
    List<AggregateExpression> functions)
    implements Serializable {
  /** Its functions are declarative, and its input is its keys and then their buffers. */
  public static BufferMerge of(HashAggregateExec aggregate) {
    List<Attribute> keys =
        Scala.list(aggregate.groupingExpressions()).stream()
            .map(NamedExpression::toAttribute)
            .toList();
    List<Attribute> buffers = new ArrayList<>();
    List<Attribute> inputs = new ArrayList<>(keys);
    List<Expression> steps = new ArrayList<>();
    List<AggregateExpression> functions = new ArrayList<>();
    for (AggregateExpression each : Scala.list(aggregate.aggregateExpressions())) {
      DeclarativeAggregate function = (DeclarativeAggregate) each.aggregateFunction();
      buffers.addAll(Scala.list(function.aggBufferAttributes()));
      inputs.addAll(Scala.list(function.inputAggBufferAttributes()));
      steps.addAll(Scala.list(function.mergeExpressions()));
      functions.add(
          new AggregateExpression(
              function, PartialMerge$.MODULE$, each.isDistinct(), Option.empty(), each.resultId()));
    }
    return new BufferMerge(keys, buffers, inputs, steps, functions);
  }

  RowLayout layout() {
    return new RowLayout(inputs.stream().map(Attribute::dataType).toList(), keys.size());
  }

  /** For one table. Its code is generated when two rows first meet. */
  Consumer<InternalRow> inPlace() {
    return new Consumer<>() {
      private @Nullable MutableProjection projection;

      @Override
      public void accept(InternalRow pair) {
        if (projection == null) {
          projection = newProjection().target(pair);
        }
        projection.apply(pair);
      }
    };
  }

  /** Merges with Spark's own operator, which sorts and spills what does not fit its memory. */
  public Iterator<UnsafeRow> bySpark(
      Iterator<InternalRow> rows, SQLMetric peakBytes, SQLMetric spilledBytes, SQLMetric sorts) {
    return new TungstenAggregationIterator(
        0,
        Scala.<NamedExpression>seq(keys),
        Scala.seq(functions),
        Scala.<Attribute>seq(buffers),
        keys.size(),
        Scala.<NamedExpression>seq(inputs),
        MutableProjection$.MODULE$::create,
        Scala.<Attribute>seq(inputs),
        rows,
        Option.empty(),
        new SQLMetric("sum", 0),
        peakBytes,
        spilledBytes,
        new SQLMetric("average", 0),
        sorts);
  }

  private MutableProjection newProjection() {
    List<Expression> fields = new ArrayList<>(Collections.nCopies(keys.size(), NoOp$.MODULE$));
    fields.addAll(steps);
    List<Attribute> both = Stream.of(keys, buffers, inputs).flatMap(List::stream).toList();
    return MutableProjection$.MODULE$.create(Scala.seq(fields), Scala.seq(both));
  }
}
