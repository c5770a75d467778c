package dev.faro.column;

import java.util.Arrays;

/**
 * Writes the elements of an array column, or the keys or values of a map column, in the layout of
 * Spark's {@code UnsafeArrayData}.
 */
final class UnsafeArrays {
  private UnsafeArrays() {}

  static void addSizes(
      RepeatedColumn arrays,
      Column child,
      int first,
      int count,
      int[] sizes,
      int at,
      Places spare) {
    int[] offsets = arrays.offsets();
    long width = child.slotWidth();
    ElementSizes variable = new ElementSizes(child, offsets[first + count], spare);
    boolean fixedWidth = isFixedWidth(child);
    for (int row = first; row < first + count; row++) {
      if (!arrays.isNull(row)) {
        int length = offsets[row + 1] - offsets[row];
        long size = UnsafeLayout.arrayHeaderBytes(length) + ((length * width + 7) & ~7);
        if (child instanceof BytesColumn text) {
          size += text.paddedBytes(offsets[row], offsets[row + 1]);
        } else {
          for (int element = offsets[row]; !fixedWidth && element < offsets[row + 1]; element++) {
            size += variable.of(element);
          }
        }
        sizes[at + row - first] = UnsafeLayout.plus(sizes[at + row - first], size);
      }
    }
  }

  /** Writes each array whose place is not null at its cursor, and moves the cursor past it. */
  static void write(
      RepeatedColumn arrays, Column child, int first, Places places, int[] cursors, RowBuffer out) {
    int[] offsets = arrays.offsets();
    if (PlainArrays.write(offsets, child, first, places, cursors, out)) {
      return;
    }
    int width = child.slotWidth();
    boolean fixedWidth = isFixedWidth(child);
    Places elements = places.nested();
    int end = offsets[first + places.count];
    int row = -1;
    int array = 0;
    int slots = 0;
    for (int run = offsets[first]; run < end; run += elements.count) {
      elements.count = Math.min(Places.CAPACITY, end - run);
      if (!fixedWidth) {
        measure(child, run, elements.count, elements);
      }
      for (int i = 0; i < elements.count; ) {
        while (run + i == offsets[first + row + 1]) {
          row++;
          array = cursors[row];
          slots =
              begin(
                  offsets[first + row + 1] - offsets[first + row],
                  width,
                  places,
                  row,
                  cursors,
                  out);
        }
        int index = run + i - offsets[first + row];
        int stop = Math.min(elements.count, offsets[first + row + 1] - run);
        if (places.isNull(row)) {
          // Arrow lets a null array own elements.
          Arrays.fill(elements.positions, i, stop, Places.NULL);
          i = stop;
        }
        for (; i < stop; i++, index++) {
          elements.positions[i] = slots + index * width;
          if (child.isNull(run + i)) {
            out.addBit(array + Long.BYTES, index, 1);
            elements.positions[i] = Places.NULL;
          } else if (!fixedWidth) {
            elements.origins[i] = array;
            elements.ends[i] = cursors[row];
            cursors[row] += elements.sizes[i];
          }
        }
      }
      child.write(run, elements, out);
    }
    while (++row < places.count) {
      begin(0, width, places, row, cursors, out);
    }
  }

  /** Writes an array's header, moves its cursor past its slots, and returns where they start. */
  private static int begin(
      int length, int width, Places places, int row, int[] cursors, RowBuffer out) {
    if (places.isNull(row)) {
      return Places.NULL;
    }
    out.putLong(cursors[row], length);
    int slots = cursors[row] + UnsafeLayout.arrayHeaderBytes(length);
    cursors[row] = slots + UnsafeLayout.padded(length * width);
    return slots;
  }

  private static boolean isFixedWidth(Column column) {
    return column instanceof IntColumn
        || column instanceof LongColumn
        || column instanceof NullColumn;
  }

  private static void measure(Column child, int first, int count, Places into) {
    Arrays.fill(into.sizes, 0, count, 0);
    child.addSizes(first, count, into.sizes, 0, into.nested());
  }

  /** The variable sizes of elements, which are asked for in order and measured a run at a time. */
  private static final class ElementSizes {
    private final Column child;
    private final int end;
    private final Places room;
    private int runStart;
    private int runEnd;

    ElementSizes(Column child, int end, Places room) {
      this.child = child;
      this.end = end;
      this.room = room;
    }

    int of(int element) {
      if (element >= runEnd) {
        runStart = element;
        runEnd = element + Math.min(Places.CAPACITY, end - element);
        measure(child, runStart, runEnd - runStart, room);
      }
      return room.sizes[element - runStart];
    }
  }
}
