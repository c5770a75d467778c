package dev.faro.column;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** A column of longs, of the bits of doubles, or of unscaled decimals. A null row holds zero. */
public final class LongColumn extends Column implements FlatColumn {
  private final boolean doubles;
  private final @Nullable DecimalType decimal;
  private long[] values = new long[0];

  private LongColumn(boolean doubles, @Nullable DecimalType decimal) {
    this.doubles = doubles;
    this.decimal = decimal;
  }

  static LongColumn ofLongs() {
    return new LongColumn(false, null);
  }

  static LongColumn ofDoubles() {
    return new LongColumn(true, null);
  }

  static LongColumn ofDecimals(DecimalType type) {
    return new LongColumn(false, type);
  }

  public boolean isDecimal() {
    return decimal != null;
  }

  public boolean isDouble() {
    return doubles;
  }

  public long[] values() {
    return values;
  }

  @Override
  void append(Slots slots) {
    int first = extend(slots.count);
    markNulls(first, slots);
    for (int i = 0; i < slots.count; i++) {
      int present = ~(slots.positions[i] >> 31);
      values[first + i] = slots.longAt(slots.positions[i] & present) & present;
    }
  }

  @Override
  public void append(ColumnVector vector, int[] rows, int from, int count) {
    int shift = extend(count) - from;
    // Spark's own vectors store decimals as plain integers, so no Decimal need be built.
    boolean plain = vector instanceof OnHeapColumnVector || vector instanceof OffHeapColumnVector;
    if (decimal != null && !plain) {
      appendDecimals(vector, rows, from, count, shift, decimal);
      return;
    }
    boolean ints = decimal != null && decimal.precision() <= Decimal.MAX_INT_DIGITS();
    for (int i = from; i < from + count; i++) {
      int row = rows[i];
      if (vector.isNullAt(row)) {
        appendNull(i + shift);
      } else if (doubles) {
        values[i + shift] = Double.doubleToRawLongBits(vector.getDouble(row));
      } else {
        values[i + shift] = ints ? vector.getInt(row) : vector.getLong(row);
      }
    }
  }

  private void appendDecimals(
      ColumnVector vector, int[] rows, int from, int count, int shift, DecimalType type) {
    for (int i = from; i < from + count; i++) {
      int row = rows[i];
      Decimal value = Decimals.read(vector, row, type);
      if (value == null) {
        appendNull(i + shift);
      } else {
        values[i + shift] = value.toUnscaledLong();
      }
    }
  }

  void appendNull(int row) {
    setNull(row);
    values[row] = 0;
  }

  @Override
  void copyValues(Column source, int from, int count, int first, boolean shared) {
    System.arraycopy(((LongColumn) source).values, from, values, first, count);
  }

  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {
    for (int i = 0; i < rows.count; i++) {
      values[first + i] = source.longs[rows.pages[i]][rows.rows[i]];
    }
  }

  @Override
  void listArrays(PagedColumn pages, int page) {
    pages.longs[page] = values;
  }

  @Override
  void hashValues(int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = XXH64.hashLong(values[from + i], hashes[i]);
    }
  }

  @Override
  void write(int first, Places places, RowBuffer out) {
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        out.putLong(places.positions[i], values[first + i]);
      }
    }
  }

  /** A null's zero is written too, which spares a branch. */
  @Override
  void writeField(int first, Places rows, RowBuffer out, int slot) {
    for (int i = 0; i < rows.count; i++) {
      if (rows.origins[i] != Places.NULL) {
        out.putLong(rows.origins[i] + slot, values[first + i]);
      }
    }
  }

  @Override
  int bytesPerRow() {
    return Long.BYTES;
  }

  @Override
  void resize(int rows) {
    values = Arrays.copyOf(values, rows);
  }

  @Override
  void reorderValues(int[] targets, Scratch scratch) {
    scratch.scatter(values, targets, size());
  }
}
