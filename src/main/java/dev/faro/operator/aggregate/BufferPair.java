package dev.faro.operator.aggregate;

import dev.faro.column.Decimals;
import dev.faro.operator.key.RowLayout;
import java.math.BigInteger;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/**
 * Presents a group's aggregation buffers and those of an input row as the one {@code InternalRow}
 * that Spark's merge expressions read and write. The fields of the input row follow those of the
 * group. It takes the place of a {@code JoinedRow}, whose calls are seldom inlined. Only buffers
 * are read, and those hold no strings.
 */
@SuppressWarnings("serial") // It never leaves its task.
final class BufferPair extends GenericInternalRow {
  private static final long LONG_DECIMALS = 1_000_000_000_000_000_000L;

  private final RowLayout layout;
  private final int[] offsets;
  private long[] words = {};
  private int at;
  private long[] inputWords = {};
  private int inputAt;

  BufferPair(RowLayout layout) {
    super(0);
    this.layout = layout;
    this.offsets = IntStream.range(0, layout.types().size()).map(layout::offset).toArray();
  }

  void pointTo(long[] group, int groupStart, long[] input, int inputStart) {
    // Storing a reference costs a write barrier, and most groups are in the page of the last.
    if (words != group) {
      words = group;
    }
    if (inputWords != input) {
      inputWords = input;
    }
    at = groupStart;
    inputAt = inputStart;
  }

  @Override
  public int numFields() {
    return offsets.length;
  }

  @Override
  public @Nullable Object genericGet(int field) {
    return InternalRow.getAccessor(layout.types().get(field % offsets.length), true)
        .apply(this, field);
  }

  @Override
  public boolean isNullAt(int field) {
    long nulls =
        field < offsets.length
            ? words[at] >>> field
            : inputWords[inputAt] >>> (field - offsets.length);
    return (nulls & 1) != 0;
  }

  @Override
  public boolean getBoolean(int field) {
    return word(field, 0) != 0;
  }

  @Override
  public byte getByte(int field) {
    return (byte) word(field, 0);
  }

  @Override
  public short getShort(int field) {
    return (short) word(field, 0);
  }

  @Override
  public int getInt(int field) {
    return (int) word(field, 0);
  }

  @Override
  public long getLong(int field) {
    return word(field, 0);
  }

  @Override
  public float getFloat(int field) {
    return Float.intBitsToFloat(getInt(field));
  }

  @Override
  public double getDouble(int field) {
    return Double.longBitsToDouble(word(field, 0));
  }

  /** A wide decimal that is small needs no {@code BigDecimal}, which is most of a merge's cost. */
  @Override
  public @Nullable Decimal getDecimal(int field, int precision, int scale) {
    if (isNullAt(field)) {
      return null;
    } else if (precision <= Decimal.MAX_LONG_DIGITS()) {
      return Decimal.createUnsafe(word(field, 0), precision, scale);
    }
    long high = word(field, 0);
    long low = word(field, 1);
    boolean small = high == low >> 63 && low > -LONG_DECIMALS && low < LONG_DECIMALS;
    // With any other scale, some of Decimal's methods index outside their powers of ten.
    return small && scale >= 0 && scale <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(low, precision, scale)
        : Decimals.wide(high, low, precision, scale);
  }

  @Override
  public void setNullAt(int field) {
    layout.setNull(words, at, field);
  }

  @Override
  public void setBoolean(int field, boolean value) {
    setLong(field, value ? 1 : 0);
  }

  @Override
  public void setByte(int field, byte value) {
    setLong(field, value);
  }

  @Override
  public void setShort(int field, short value) {
    setLong(field, value);
  }

  @Override
  public void setInt(int field, int value) {
    setLong(field, value);
  }

  @Override
  public void setLong(int field, long value) {
    words[at] &= ~(1L << field);
    words[at + offsets[field]] = value;
  }

  @Override
  public void setFloat(int field, float value) {
    setLong(field, Float.floatToRawIntBits(value));
  }

  @Override
  public void setDouble(int field, double value) {
    setLong(field, Double.doubleToRawLongBits(value));
  }

  /** As in Spark's own buffer, only a wide decimal becomes null when it overflows. */
  @Override
  public void setDecimal(int field, @Nullable Decimal value, int precision) {
    if (value != null && precision <= Decimal.MAX_LONG_DIGITS()) {
      setLong(field, value.toUnscaledLong());
    } else if (value == null || !value.changePrecision(precision, value.scale())) {
      setNullAt(field);
    } else if (value.toJavaBigDecimal().precision() <= Decimal.MAX_LONG_DIGITS()) {
      long unscaled = value.toUnscaledLong();
      setHalves(field, unscaled >> 63, unscaled);
    } else {
      BigInteger unscaled = value.toJavaBigDecimal().unscaledValue();
      setHalves(field, unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue());
    }
  }

  private void setHalves(int field, long high, long low) {
    setLong(field, high);
    words[at + offsets[field] + 1] = low;
  }

  private long word(int field, int index) {
    return field < offsets.length
        ? words[at + offsets[field] + index]
        : inputWords[inputAt + offsets[field - offsets.length] + index];
  }
}
