package dev.faro.sql.safety;

import dev.faro.shim.Scala;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Cast$;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.DayOfMonth;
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
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.UserDefinedType;

/** Tells whether expressions can raise an error. Any expression that is not listed here can. */
public final class ExpressionErrors {
  /** These are safe in a join key. Spark makes Coalesce and IsNull of a null-safe comparison. */
  private static final Set<Class<?>> SAFE_IN_KEYS =
      Set.of(
          AttributeReference.class,
          Literal.class,
          Coalesce.class,
          IsNull.class,
          KnownFloatingPointNormalized.class,
          NormalizeNaNAndZero.class);

  /** These raise no error of their own. Spark plans MakeDecimal only with ten spare digits. */
  private static final Set<Class<?>> SAFE =
      Set.of(
          AggregateExpression.class,
          Alias.class,
          And.class,
          AttributeReference.class,
          CaseWhen.class,
          Coalesce.class,
          DayOfMonth.class,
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
          Length.class,
          LessThan.class,
          LessThanOrEqual.class,
          Literal.class,
          Lower.class,
          MakeDecimal.class,
          Month.class,
          Not.class,
          Or.class,
          Substring.class,
          Upper.class,
          Year.class);

  private static final Set<Class<?>> OVERFLOWING =
      Set.of(Add.class, Multiply.class, Subtract.class);

  private ExpressionErrors() {}

  /**
   * Whether a join key can be computed and hashed at its scan, on rows that would never have
   * reached the join, with no error and with the hash that the join would see.
   */
  public static boolean isSafeKey(Expression key) {
    boolean itself =
        (SAFE_IN_KEYS.contains(key.getClass()) && !hasNestedDecimals(key.dataType()))
            || isWideningCast(key);
    return itself && Scala.list(key.children()).stream().allMatch(ExpressionErrors::isSafeKey);
  }

  public static boolean arePossibleIn(List<?> expressions) {
    return expressions.stream()
        .map(Expression.class::cast)
        .anyMatch(
            part ->
                !isSafeKey(part) && (!isSafe(part) || arePossibleIn(Scala.list(part.children()))));
  }

  /** Spark also calls decimal(19, 0) to bigint an upcast, although that can overflow. */
  private static boolean isWideningCast(Expression part) {
    return part.getClass() == Cast.class
        && part.children().head().dataType() instanceof NumericType from
        && part.dataType() instanceof NumericType to
        && Cast$.MODULE$.canUpCast(from, to)
        && (to instanceof DecimalType || !(from instanceof DecimalType));
  }

  /**
   * A source may give a decimal at another scale, which can be corrected only in a top-level
   * column.
   */
  private static boolean hasNestedDecimals(DataType type) {
    return !(type instanceof DecimalType)
        && type.existsRecursively(
            part -> part instanceof DecimalType || part instanceof UserDefinedType<?>);
  }

  private static boolean isSafe(Expression part) {
    if (part instanceof AggregateFunction function) {
      // A function that is insensitive to the order of its rows does not overflow.
      return OrderSensitivity.of(function) == OrderSensitivity.NONE;
    }
    // The class comes first, since a window's specification throws when asked for its type.
    return SAFE.contains(part.getClass())
        || (isSafeOnNumbers(part)
            && isNumeric(part)
            && part.children().forall(ExpressionErrors::isNumeric));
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

  /** Spark gives a decimal result every digit that it can need, unless that would be over 38. */
  private static boolean hasRoomForAnyResult(Expression part) {
    return part.dataType() instanceof DecimalType decimal
        ? decimal.precision() < DecimalType.MAX_PRECISION()
        : part.dataType() instanceof FractionalType;
  }

  private static boolean isNumeric(Expression part) {
    return part.dataType() instanceof NumericType;
  }
}
