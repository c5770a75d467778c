package dev.faro.sql.safety;

import dev.faro.operator.key.KeyEncoder;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SupportQueryContext;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitXorAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;

/** Tells what can change when an aggregate function gets the same rows in another order. */
public enum OrderSensitivity {
  /** The result is always the same, and no order raises an error. */
  NONE,

  /**
   * A running total may overflow and raise an error, but every order that succeeds gives one
   * result.
   */
  ERRORS,

  /** The result may round differently, become null by overflow, or be another of equal values. */
  RESULT;

  /**
   * Spark's sum has ten more digits than its input, so it overflows only after ten billion rows.
   */
  private static final int MAX_SAFE_PRECISION = DecimalType.MAX_PRECISION() - 10;

  /** An average adds in a double, which holds the sum of billions of such numbers exactly. */
  private static final int MAX_EXACT_DIGITS = 6;

  private static final Set<Class<?>> EXACT =
      Set.of(BitAndAgg.class, BitOrAgg.class, BitXorAgg.class, Count.class);

  /** Whether an expression has an aggregate function that needs its rows in Spark's order. */
  public static boolean mattersTo(Expression expression) {
    // Spark promises no order for first(), and itself uses it to pick a group's only row.
    return expression.exists(
        part ->
            part instanceof AggregateExpression call
                && !(call.aggregateFunction() instanceof First)
                && of(call.aggregateFunction()) != NONE);
  }

  public static OrderSensitivity of(AggregateFunction function) {
    Class<?> kind = function.getClass();
    if (kind == Sum.class || kind == Average.class) {
      return ofAddition(function, function.children().head());
    } else if (kind == Min.class || kind == Max.class) {
      // Spark keeps the first of 0.0 and -0.0, or of two strings that a collation finds equal.
      DataType type = function.dataType();
      boolean ties =
          type instanceof FloatType || type instanceof DoubleType || !KeyEncoder.supports(type);
      return ties ? RESULT : NONE;
    }
    return EXACT.contains(kind) ? NONE : RESULT;
  }

  private static OrderSensitivity ofAddition(AggregateFunction function, Expression input) {
    DataType type = input.dataType();
    boolean addsDoubles = function.dataType() instanceof DoubleType;
    if (input instanceof UnscaledValue digits) {
      // Spark's optimizer adds small decimals as whole numbers.
      int precision = ((DecimalType) digits.child().dataType()).precision();
      return addsDoubles && precision > MAX_EXACT_DIGITS ? RESULT : NONE;
    } else if (addsDoubles) {
      return type instanceof ByteType || type instanceof ShortType ? NONE : RESULT;
    } else if ((type instanceof IntegralType && !(type instanceof LongType))
        || (type instanceof DecimalType decimal && decimal.precision() <= MAX_SAFE_PRECISION)) {
      return NONE;
    } else if (isAnsi(function)) {
      return ERRORS;
    }
    // A sum of longs wraps around, unless it is try_sum, whose second buffer tracks overflow.
    return type instanceof LongType && function.aggBufferAttributes().size() == 1 ? NONE : RESULT;
  }

  /**
   * Spark's versions keep the ANSI flag in different fields, but all make a query context only for
   * it.
   */
  private static boolean isAnsi(AggregateFunction function) {
    return ((SupportQueryContext) function).initQueryContext().isDefined();
  }
}
