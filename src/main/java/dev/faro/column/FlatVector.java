package dev.faro.column;

import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A {@code ColumnVector} over one of Faro's flat columns. One class serves every type and holds the
 * arrays itself, so that generated code inlines each getter down to an array load.
 */
final class FlatVector extends ColumnVector {
  private static final byte[] NO_BYTES = {};
  private static final int[] NO_INTS = {};
  private static final long[] NO_LONGS = {};

  private final Column column;
  private final byte @Nullable [] nulls;
  private final int[] ints;
  private final long[] longs;
  private final int[] offsets;
  private final byte[] bytes;

  FlatVector(DataType type, Column column) {
    super(type);
    this.column = column;
    nulls = column.nulls();
    longs = column instanceof LongColumn numbers ? numbers.values() : NO_LONGS;
    if (column instanceof BytesColumn text) {
      ints = text.ids();
      offsets = text.entries().offsets();
      bytes = text.entries().bytes();
    } else {
      ints = column instanceof IntColumn numbers ? numbers.values() : NO_INTS;
      offsets = NO_INTS;
      bytes = NO_BYTES;
    }
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return nulls != null;
  }

  @Override
  public int numNulls() {
    int count = 0;
    if (nulls != null) {
      for (int row = 0; row < column.size(); row++) {
        count += nulls[row];
      }
    }
    return count;
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls != null && nulls[row] != 0;
  }

  @Override
  public boolean getBoolean(int row) {
    return ints[row] != 0;
  }

  @Override
  public byte getByte(int row) {
    return (byte) ints[row];
  }

  @Override
  public short getShort(int row) {
    return (short) ints[row];
  }

  @Override
  public int getInt(int row) {
    return ints[row];
  }

  @Override
  public long getLong(int row) {
    return longs[row];
  }

  @Override
  public float getFloat(int row) {
    return Float.intBitsToFloat(ints[row]);
  }

  @Override
  public double getDouble(int row) {
    return Double.longBitsToDouble(longs[row]);
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    if (isNullAt(row)) {
      return null;
    }
    return column instanceof WideDecimalColumn wide
        ? wide.get(row)
        : Decimal.createUnsafe(longs[row], precision, scale);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    if (isNullAt(row)) {
      return null;
    }
    int start = offsets[ints[row]];
    return StringViews.of(bytes, start, offsets[ints[row] + 1] - start);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    if (isNullAt(row)) {
      return null;
    }
    return Arrays.copyOfRange(bytes, offsets[ints[row]], offsets[ints[row] + 1]);
  }

  @Override
  public ColumnarArray getArray(int row) {
    throw notNested();
  }

  @Override
  public ColumnarMap getMap(int row) {
    throw notNested();
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    throw notNested();
  }

  private UnsupportedOperationException notNested() {
    return new UnsupportedOperationException(dataType().catalogString() + " is not nested");
  }
}
