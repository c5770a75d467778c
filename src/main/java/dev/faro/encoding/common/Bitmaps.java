package dev.faro.encoding.common;

import dev.faro.column.Column;
import dev.faro.frame.ByteSink;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes validity bitmaps in Arrow's layout, where the lowest bit comes first and a set
 * bit means that a row is not null.
 */
public final class Bitmaps {
  private Bitmaps() {}

  public static int bytesFor(long bits) {
    return (int) ((bits + 7) >>> 3);
  }

  public static boolean get(byte[] bytes, int start, int bit) {
    return (bytes[start + (bit >>> 3)] & (1 << (bit & 7))) != 0;
  }

  public static int countNulls(byte @Nullable [] nulls, int from, int to) {
    int count = 0;
    if (nulls != null) {
      for (int row = from; row < to; row++) {
        count += nulls[row];
      }
    }
    return count;
  }

  public static void writeValidity(byte[] nulls, int from, int count, ByteSink out) {
    int start = out.extendWithZeros(bytesFor(count));
    byte[] bytes = out.bytes();
    for (int i = 0; i < count; i++) {
      bytes[start + (i >>> 3)] |= (byte) ((1 - nulls[from + i]) << (i & 7));
    }
  }

  /**
   * Marks the nulls among a column's {@code count} rows from {@code first}, and returns the number
   * of rows that are not null.
   */
  public static int readValidity(byte[] bytes, int start, int count, Column column, int first) {
    int present = 0;
    for (int i = 0; i < count; i++) {
      present += (bytes[start + (i >>> 3)] >>> (i & 7)) & 1;
    }
    if (present < count) {
      byte[] nulls = column.nullsToSet();
      for (int i = 0; i < count; i++) {
        nulls[first + i] = (byte) (~(bytes[start + (i >>> 3)] >>> (i & 7)) & 1);
      }
    }
    return present;
  }
}
