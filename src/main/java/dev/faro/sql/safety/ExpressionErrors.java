package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import dev.faro.sql.runtimefilter.KeyLineage;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.NumericType;

/** Judges whether expressions can raise an error. Any that is not listed here can. */
final class ExpressionErrors {
  /** They raise no error of their own. Spark makes a decimal of a sum that has ten spare digits. */
  private static final Set<Class<?>> SAFE =
      Set.of(
          AggregateExpression.class,
          Alias.class,
          And.class,
          AttributeReference.class,
          CaseWhen.class,
          Coalesce.class,
          EqualNullSafe.class,
          EqualTo.class,
          GetStructField.class,
          GreaterThan.class,
          GreaterThanOrEqual.class,
          If.class,
          In.class,
          InSet.class,
          IsNotNull.class,
          IsNull.class,
          LessThan.class,
          LessThanOrEqual.class,
          Literal.class,
          MakeDecimal.class,
          Not.class,
          Or.class,
          Substring.class);

  private static final Set<Class<?>> OVERFLOWING =
      Set.of(Add.class, Multiply.class, Subtract.class);

  private ExpressionErrors() {}

  static boolean arePossibleIn(List<?> expressions) {
    return expressions.stream()
        .map(Expression.class::cast)
        .anyMatch(
            part ->
                !KeyLineage.isHarmless(part)
                    && (!isSafe(part) || arePossibleIn(Scala.list(part.children()))));
  }

  private static boolean isSafe(Expression part) {
    if (part instanceof AggregateFunction function) {
      // A function that no order of its rows can affect does not overflow.
      return OrderSensitivity.of(function) == OrderSensitivity.NOTHING;
    }
    return SAFE.contains(part.getClass())
        || (isNumeric(part)
            && part.children().forall(ExpressionErrors::isNumeric)
            && isSafeOnNumbers(part));
  }

  private static boolean isSafeOnNumbers(Expression part) {
    if (OVERFLOWING.contains(part.getClass())) {
      return !((BinaryArithmetic) part).failOnError() || hasRoomForAnyResult(part);
    }
    if (part.getClass() == Divide.class) {
      return !((BinaryArithmetic) part).failOnError();
    }
    return part.getClass() == Cast.class && !((Cast) part).ansiEnabled();
  }

  /** Spark gives a decimal result all the digits that it can need, up to the most that it has. */
  private static boolean hasRoomForAnyResult(Expression part) {
    return part.dataType() instanceof DecimalType decimal
        ? decimal.precision() < DecimalType.MAX_PRECISION()
        : part.dataType() instanceof FractionalType;
  }

  private static boolean isNumeric(Expression part) {
    return part.dataType() instanceof NumericType;
  }
}
