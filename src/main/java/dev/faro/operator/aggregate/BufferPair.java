package dev.faro.operator.aggregate;

import dev.faro.column.Decimals;
import dev.faro.column.StringViews;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A group's words as Spark's expressions read and write them. The fields of a second group follow
 * its own, so that a merge reads both without a {@code JoinedRow}, whose calls are seldom inlined.
 */
@SuppressWarnings("serial") // It never leaves its task.
final class BufferPair extends GenericInternalRow {
  private static final long LONG_DECIMALS = 1_000_000_000_000_000_000L;

  private final RowLayout layout;
  private final int[] places;
  private final byte[] text;
  private final boolean onlyMerged;
  private long[] words = {};
  private int at;
  private long[] otherWords = {};
  private int otherAt;

  private BufferPair(RowLayout layout, byte[] text, boolean onlyMerged) {
    super(0);
    this.layout = layout;
    this.places = layout.places;
    this.text = text;
    this.onlyMerged = onlyMerged;
  }

  /** A merge reads only buffers, and those hold no strings. */
  static BufferPair forMerging(RowLayout layout) {
    return new BufferPair(layout, new byte[0], /* onlyMerged= */ true);
  }

  /** The word of each of its strings is a {@link #span} of this text. */
  static BufferPair forOutput(RowLayout layout, byte[] text) {
    return new BufferPair(layout, text, /* onlyMerged= */ false);
  }

  static long span(int start, int length) {
    return (long) start << Integer.SIZE | length;
  }

  void pointTo(long[] group, int start) {
    // Storing a reference costs a barrier, and most groups are in the page of the last.
    if (words != group) {
      words = group;
    }
    at = start;
  }

  void followWith(long[] group, int start) {
    if (otherWords != group) {
      otherWords = group;
    }
    otherAt = start;
  }

  @Override
  public int numFields() {
    return places.length;
  }

  @Override
  public @Nullable Object genericGet(int field) {
    return InternalRow.getAccessor(layout.types.get(field % places.length), true)
        .apply(this, field);
  }

  @Override
  public boolean isNullAt(int field) {
    long nulls =
        field < places.length
            ? words[at] >>> field
            : otherWords[otherAt] >>> (field - places.length);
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

  /**
   * A wide decimal that is small needs no {@code BigDecimal}, which is most of a merge's cost.
   * Other expressions get one, as from Spark's rows, since a cast to an integer rounds the two
   * forms differently.
   */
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
    return onlyMerged && small && scale >= 0 && scale <= Decimal.MAX_LONG_DIGITS()
        ? Decimal.createUnsafe(low, precision, scale)
        : Decimals.wide(high, low, precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int field) {
    return isNullAt(field) ? null : StringViews.of(text, textStart(field), getInt(field));
  }

  @Override
  public byte @Nullable [] getBinary(int field) {
    int start = textStart(field);
    return isNullAt(field) ? null : Arrays.copyOfRange(text, start, start + getInt(field));
  }

  @Override
  public void setNullAt(int field) {
    words[at] |= 1L << field;
    words[at + places[field]] = 0;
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
    words[at + places[field]] = value;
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
    words[at + places[field] + 1] = low;
  }

  private int textStart(int field) {
    return (int) (word(field, 0) >>> Integer.SIZE);
  }

  private long word(int field, int index) {
    return field < places.length
        ? words[at + places[field] + index]
        : otherWords[otherAt + places[field - places.length] + index];
  }
}
