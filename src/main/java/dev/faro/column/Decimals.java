package dev.faro.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Converts between Spark's decimals and their unscaled values. */
public final class Decimals {
  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private Decimals() {}

  /** The decimal whose unscaled value has these halves. */
  public static Decimal wide(long high, long low, int precision, int scale) {
    if (high == low >> 63) {
      return Decimal.apply(BigDecimal.valueOf(low, scale), precision, scale);
    }
    byte[] bytes = new byte[2 * Long.BYTES];
    BIG_ENDIAN.set(bytes, 0, high);
    BIG_ENDIAN.set(bytes, Long.BYTES, low);
    return Decimal.apply(new BigDecimal(new BigInteger(bytes), scale), precision, scale);
  }

  /** Reads a decimal as Spark's row writer would: at the type's scale, and null if it overflows. */
  static @Nullable Decimal read(ColumnVector vector, int row, DecimalType type) {
    if (vector.isNullAt(row)) {
      return null;
    }
    Decimal value = vector.getDecimal(row, type.precision(), type.scale());
    return value != null && value.changePrecision(type.precision(), type.scale()) ? value : null;
  }
}
