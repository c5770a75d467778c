package dev.faro.sql.safety;

import dev.faro.sort.SortKey;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SupportQueryContext;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitXorAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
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

/** What can change when an aggregate function meets the same rows in another order or grouping. */
public enum OrderSensitivity {
  NOTHING,

  /** A running total may overflow and raise an error. Any result is the same. */
  ERRORS,

  /** The result may round differently, become null by overflow, or be another of equal values. */
  RESULT;

  /** Spark's buffer has ten digits more, so it takes ten billion rows of a group to overflow it. */
  private static final int MAX_SAFE_PRECISION = DecimalType.MAX_PRECISION() - 10;

  /** An average adds in a double, which holds the sum of billions of such numbers exactly. */
  private static final int MAX_EXACT_DIGITS = 6;

  private static final Set<Class<?>> EXACT =
      Set.of(BitAndAgg.class, BitOrAgg.class, BitXorAgg.class, Count.class);

  public static OrderSensitivity of(AggregateFunction function) {
    Class<?> kind = function.getClass();
    if (kind == Sum.class || kind == Average.class) {
      return ofAddition(function, function.children().head());
    } else if (kind == Min.class || kind == Max.class) {
      // Of 0.0 and -0.0, or of strings that a collation takes as equal, the first stays.
      DataType type = function.dataType();
      boolean ties =
          type instanceof FloatType || type instanceof DoubleType || !SortKey.supports(type);
      return ties ? RESULT : NOTHING;
    }
    return EXACT.contains(kind) ? NOTHING : RESULT;
  }

  private static OrderSensitivity ofAddition(AggregateFunction function, Expression input) {
    DataType type = input.dataType();
    boolean addsDoubles = function.dataType() instanceof DoubleType;
    if (input instanceof UnscaledValue digits) {
      // Spark's optimizer adds small decimals as whole numbers.
      int precision = ((DecimalType) digits.child().dataType()).precision();
      return addsDoubles && precision > MAX_EXACT_DIGITS ? RESULT : NOTHING;
    } else if (addsDoubles) {
      return type instanceof ByteType || type instanceof ShortType ? NOTHING : RESULT;
    } else if ((type instanceof IntegralType && !(type instanceof LongType))
        || (type instanceof DecimalType decimal && decimal.precision() <= MAX_SAFE_PRECISION)) {
      return NOTHING;
    } else if (isAnsi(function)) {
      return ERRORS;
    }
    // A sum of longs wraps around, unless it is try_sum, whose second buffer tracks overflow.
    return type instanceof LongType && function.aggBufferAttributes().size() == 1
        ? NOTHING
        : RESULT;
  }

  /** The lines of Spark keep the mode in different fields, but all have a context only for it. */
  private static boolean isAnsi(AggregateFunction function) {
    return ((SupportQueryContext) function).initQueryContext().isDefined();
  }
}
