package dev.faro.operator.key;

import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.ColumnTypes;
import dev.faro.column.CompositeColumn;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.PagedColumn;
import dev.faro.column.WideDecimalColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;

/**
 * Encodes the values of one column as 64-bit words, for equality, hashing and order. There is one
 * encoder for each way in which a supported type is stored.
 *
 * <p>A value's <em>bits</em> are equal exactly when Spark would put two values in one group, and
 * the value can be restored from them. Its <em>order words</em>, compared in turn as signed
 * numbers, are in Spark's sort order. Nulls are left to the caller.
 */
public enum KeyEncoder {
  INT,
  FLOAT,
  LONG,
  DOUBLE,
  WIDE_DECIMAL,

  /** Strings and binaries. Their bits are the number of their entry in the column's dictionary. */
  BYTES;

  /** An order word holds this many bytes of a string, and then how many bytes were left. */
  private static final int BYTES_PER_WORD = 7;

  private static final VarHandle BIG_ENDIAN =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** Whether values of this type can be keys. */
  public static boolean supports(DataType type) {
    // A collation does not compare strings by their bytes.
    return ColumnTypes.isFlat(type)
        && (!(type instanceof StringType) || type.equals(DataTypes.StringType));
  }

  public static KeyEncoder of(DataType type) {
    Column column = supports(type) ? ColumnTypes.newColumn(type) : null;
    if (column instanceof IntColumn ints) {
      return ints.kind() == IntColumn.Kind.FLOAT ? FLOAT : INT;
    } else if (column instanceof LongColumn longs) {
      return longs.isDouble() ? DOUBLE : LONG;
    } else if (column instanceof WideDecimalColumn) {
      return WIDE_DECIMAL;
    } else if (column instanceof BytesColumn) {
      return BYTES;
    }
    throw new IllegalArgumentException("A key cannot have the type " + type.catalogString());
  }

  /** How many words the bits of one value take. */
  public int width() {
    return this == WIDE_DECIMAL ? 2 : 1;
  }

  /** Writes the bits of a range of rows to {@code words}, from {@code at} and a stride apart. */
  void encode(Column column, int from, int count, long[] words, int at, int stride) {
    for (int part = 0; part < width(); part++) {
      if (isStoredAsInts()) {
        int[] values = ints(column);
        for (int i = 0; i < count; i++) {
          words[at + i * stride] = values[from + i];
        }
      } else {
        long[] values = longs(column, part);
        for (int i = 0; i < count; i++) {
          words[at + part + i * stride] = values[from + i];
        }
      }
    }
  }

  /** Appends the values whose bits {@link #encode} wrote, and returns the first new row. */
  int decode(long[] words, int at, int stride, int count, Column column) {
    int first =
        column instanceof CompositeColumn halves
            ? halves.extendWithParts(count)
            : column.extend(count);
    for (int part = 0; part < width(); part++) {
      if (isStoredAsInts()) {
        int[] values = ints(column);
        for (int i = 0; i < count; i++) {
          values[first + i] = (int) words[at + i * stride];
        }
      } else {
        long[] values = longs(column, part);
        for (int i = 0; i < count; i++) {
          values[first + i] = words[at + part + i * stride];
        }
      }
    }
    return first;
  }

  /** One of a value's order words. A later one exists only if {@link #hasNextWord} says so. */
  long orderWord(PagedColumn column, int page, int row, int index) {
    return switch (this) {
      case INT -> column.intAt(page, row);
      case FLOAT -> wordOfReal(Float.intBitsToFloat(column.intAt(page, row)));
      case LONG -> column.longAt(page, row);
      case DOUBLE -> wordOfReal(Double.longBitsToDouble(column.longAt(page, row)));
      // The high half is signed, and the low half is not.
      case WIDE_DECIMAL ->
          column.child(index).longAt(page, row) ^ (index == 0 ? 0 : Long.MIN_VALUE);
      case BYTES -> wordOfBytes(column, page, row, index);
    };
  }

  /** Whether values that have this order word at this index have another after it. */
  boolean hasNextWord(long word, int index) {
    return this == BYTES ? (byte) word > BYTES_PER_WORD : index + 1 < width();
  }

  /** Compares two values as their order words do. */
  int compare(PagedColumn column, int leftPage, int leftRow, int rightPage, int rightRow) {
    if (this == BYTES) {
      int left = column.entryAt(leftPage, leftRow);
      int right = column.entryAt(rightPage, rightRow);
      return Arrays.compareUnsigned(
          column.bytes(leftPage),
          column.offsets(leftPage)[left],
          column.offsets(leftPage)[left + 1],
          column.bytes(rightPage),
          column.offsets(rightPage)[right],
          column.offsets(rightPage)[right + 1]);
    }
    int order = 0;
    for (int index = 0; order == 0 && index < width(); index++) {
      order =
          Long.compare(
              orderWord(column, leftPage, leftRow, index),
              orderWord(column, rightPage, rightRow, index));
    }
    return order;
  }

  private boolean isStoredAsInts() {
    return switch (this) {
      case INT, FLOAT, BYTES -> true;
      case LONG, DOUBLE, WIDE_DECIMAL -> false;
    };
  }

  private static int[] ints(Column column) {
    return column instanceof BytesColumn text ? text.ids() : ((IntColumn) column).values();
  }

  private static long[] longs(Column column, int part) {
    if (column instanceof WideDecimalColumn wide) {
      return part == 0 ? wide.high() : wide.low();
    }
    return ((LongColumn) column).values();
  }

  /** Both zeros are equal, and every NaN is the same and largest. */
  private static long wordOfReal(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  private static long wordOfBytes(PagedColumn column, int page, int row, int index) {
    int[] offsets = column.offsets(page);
    int entry = column.entryAt(page, row);
    int start = offsets[entry] + index * BYTES_PER_WORD;
    int left = Math.min(offsets[entry + 1] - start, BYTES_PER_WORD + 1);
    long mask = ~(-1L >>> (Byte.SIZE * Math.min(left, BYTES_PER_WORD)));
    return ((wordAt(column.bytes(page), start) & mask) | left) ^ Long.MIN_VALUE;
  }

  /** Reads zeros beyond the end of the array. */
  private static long wordAt(byte[] bytes, int start) {
    if (start <= bytes.length - Long.BYTES) {
      return (long) BIG_ENDIAN.get(bytes, start);
    }
    long word = 0;
    for (int at = start; at < bytes.length; at++) {
      word |= (bytes[at] & 0xFFL) << (Byte.SIZE * (Long.BYTES - 1 - (at - start)));
    }
    return word;
  }
}
