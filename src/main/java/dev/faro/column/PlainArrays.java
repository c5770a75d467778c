package dev.faro.column;

/**
 * Copies arrays of four- or eight-byte values with no nulls, which are the commonest by far. Spark
 * lays their elements out as a column does, so they are copied with no bookkeeping for each.
 */
final class PlainArrays {
  private PlainArrays() {}

  /**
   * Appends the elements of the arrays at {@code starts}, unless any is null or they are not plain.
   */
  static boolean append(Slots slots, int[] starts, int elements, Column child) {
    if (!hasPlainValues(child) || anyNull(slots, starts)) {
      return false;
    }
    int first = child.extend(elements);
    if (child instanceof IntColumn ints) {
      appendInts(slots, starts, ints.values(), first);
    } else {
      appendLongs(slots, starts, ((LongColumn) child).values(), first);
    }
    return true;
  }

  /** As {@link UnsafeArrays#write}, unless the child has nulls or is not plain. */
  static boolean write(
      int[] offsets, Column child, int first, Places places, int[] cursors, RowBuffer out) {
    if (!hasPlainValues(child) || child.nulls() != null) {
      return false;
    }
    if (child instanceof IntColumn ints) {
      writeInts(offsets, ints.values(), first, places, cursors, out);
    } else {
      writeLongs(offsets, ((LongColumn) child).values(), first, places, cursors, out);
    }
    return true;
  }

  // The inner loops count with a long. The compiler then leaves them rolled, and most arrays are
  // too short to pay for the start and the end of an unrolled loop.

  private static void appendInts(Slots slots, int[] starts, int[] values, int first) {
    for (int i = 0, next = first; i < slots.count; i++) {
      long length = slots.isNull(i) ? 0 : slots.longAt(starts[i]);
      for (int at = starts[i] + header(length); length != 0; length--, at += Integer.BYTES) {
        values[next++] = slots.intAt(at);
      }
    }
  }

  private static void appendLongs(Slots slots, int[] starts, long[] values, int first) {
    for (int i = 0, next = first; i < slots.count; i++) {
      long length = slots.isNull(i) ? 0 : slots.longAt(starts[i]);
      for (int at = starts[i] + header(length); length != 0; length--, at += Long.BYTES) {
        values[next++] = slots.longAt(at);
      }
    }
  }

  private static void writeInts(
      int[] offsets, int[] values, int first, Places places, int[] cursors, RowBuffer out) {
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        int next = offsets[first + i];
        long length = (long) offsets[first + i + 1] - next;
        out.putLong(cursors[i], length);
        int at = cursors[i] + header(length);
        for (; length != 0; length--, at += Integer.BYTES) {
          out.putInt(at, values[next++]);
        }
        cursors[i] = UnsafeLayout.padded(at);
      }
    }
  }

  private static void writeLongs(
      int[] offsets, long[] values, int first, Places places, int[] cursors, RowBuffer out) {
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        int next = offsets[first + i];
        long length = (long) offsets[first + i + 1] - next;
        out.putLong(cursors[i], length);
        int at = cursors[i] + header(length);
        for (; length != 0; length--, at += Long.BYTES) {
          out.putLong(at, values[next++]);
        }
        cursors[i] = at;
      }
    }
  }

  private static int header(long length) {
    return UnsafeLayout.arrayHeaderBytes((int) length);
  }

  private static boolean hasPlainValues(Column child) {
    return child instanceof LongColumn
        || (child instanceof IntColumn && child.slotWidth() == Integer.BYTES);
  }

  private static boolean anyNull(Slots slots, int[] starts) {
    long bits = 0;
    for (int i = 0; i < slots.count; i++) {
      long length = slots.isNull(i) ? 0 : slots.longAt(starts[i]);
      for (int at = starts[i] + Long.BYTES; length > 0; length -= Long.SIZE, at += Long.BYTES) {
        bits |= slots.longAt(at);
      }
    }
    return bits != 0;
  }
}
