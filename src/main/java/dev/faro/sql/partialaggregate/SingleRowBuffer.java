package dev.faro.sql.partialaggregate;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DecimalAddNoOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.types.Decimal;

/** Derives, from an aggregate function's own expressions, its buffer for a group of one row. */
public final class SingleRowBuffer {
  private SingleRowBuffer() {}

  /** Whether a function's input is a column, a constant or a cast of one. */
  public static boolean isPlainValue(Expression input) {
    boolean converts = input instanceof Cast || input instanceof UnscaledValue;
    return (converts ? input.children().head() : input).children().isEmpty();
  }

  /** The function must be declarative. */
  public static List<Expression> of(AggregateExpression expression) {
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
