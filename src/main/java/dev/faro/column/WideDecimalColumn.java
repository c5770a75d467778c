package dev.faro.column;

import java.math.BigInteger;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** A column of decimals of more than 18 digits, as the two halves of each unscaled value. */
public final class WideDecimalColumn extends CompositeColumn implements FlatColumn {
  private static final int BYTES = 16;

  private final DecimalType type;
  private final LongColumn high;
  private final LongColumn low;

  WideDecimalColumn(DecimalType type) {
    super(LongColumn.ofLongs(), LongColumn.ofLongs());
    this.type = type;
    this.high = (LongColumn) parts[0];
    this.low = (LongColumn) parts[1];
  }

  public long[] high() {
    return high.values();
  }

  public long[] low() {
    return low.values();
  }

  @Override
  void append(Slots slots) {
    int first = extendWithParts(slots.count);
    for (int i = 0; i < slots.count; i++) {
      if (slots.isNull(i)) {
        appendNull(first + i);
      } else {
        setBigEndian(first + i, slots.bytes, slots.start(i), slots.length(i));
      }
    }
  }

  @Override
  public void append(ColumnVector vector, int[] rows, int from, int count) {
    int shift = extendWithParts(count) - from;
    for (int i = from; i < from + count; i++) {
      Decimal value = Decimals.read(vector, rows[i], type);
      if (value == null) {
        appendNull(i + shift);
      } else {
        byte[] bytes = value.toJavaBigDecimal().unscaledValue().toByteArray();
        setBigEndian(i + shift, bytes, 0, bytes.length);
      }
    }
  }

  @Override
  void addSizes(int first, int count, int[] sizes, int at, Places spare) {
    for (int i = 0; i < count; i++) {
      if (!isNull(first + i)) {
        sizes[at + i] += UnsafeLayout.padded(minimalLength(first + i));
      }
    }
  }

  @Override
  void addFieldSizes(int first, int count, int[] sizes, int at, Places spare) {
    for (int i = at; i < at + count; i++) {
      sizes[i] = UnsafeLayout.plus(sizes[i], BYTES);
    }
  }

  Decimal get(int row) {
    return Decimals.wide(high()[row], low()[row], type.precision(), type.scale());
  }

  /** A field always takes 16 bytes, even when null, so that Spark can update it in place. */
  @Override
  void writeField(int first, Places rows, RowBuffer out, int slot) {
    for (int i = 0; i < rows.count; i++) {
      if (rows.origins[i] != Places.NULL) {
        int length = rows.isNull(i) ? 0 : minimalLength(first + i);
        putBigEndian(first + i, out.bytes, rows.ends[i], length);
        out.putPointer(rows.origins[i] + slot, rows.origins[i], rows.ends[i], length);
        rows.ends[i] += BYTES;
      }
    }
  }

  @Override
  void write(int first, Places places, RowBuffer out) {
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        int length = minimalLength(first + i);
        putBigEndian(first + i, out.bytes, places.claim(i, length, out), length);
      }
    }
  }

  private void appendNull(int row) {
    setNull(row);
    high.appendNull(row);
    low.appendNull(row);
  }

  private void setBigEndian(int row, byte[] bytes, int start, int length) {
    long upper = length > 0 && bytes[start] < 0 ? -1 : 0;
    long lower = upper;
    for (int at = start; at < start + length; at++) {
      upper = (upper << 8) | (lower >>> 56);
      lower = (lower << 8) | (bytes[at] & 0xFF);
    }
    high()[row] = upper;
    low()[row] = lower;
  }

  private void putBigEndian(int row, byte[] bytes, int start, int length) {
    for (int i = 0; i < length; i++) {
      long half = i < Long.BYTES ? low()[row] : high()[row];
      bytes[start + length - 1 - i] = (byte) (half >>> (8 * (i % Long.BYTES)));
    }
  }

  /** The length of {@link BigInteger#toByteArray}. */
  private int minimalLength(int row) {
    long sign = high()[row] >> 63;
    int bits =
        high()[row] == sign
            ? Long.SIZE - Long.numberOfLeadingZeros(low()[row] ^ sign)
            : 2 * Long.SIZE - Long.numberOfLeadingZeros(high()[row] ^ sign);
    return bits / 8 + 1;
  }
}
