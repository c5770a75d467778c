package dev.faro.column;

import org.jspecify.annotations.Nullable;

/**
 * The byte positions at which one column's values are written, while columns are converted to
 * {@code UnsafeRow}s. It is the counterpart of {@link Slots}, and for the same reason takes a whole
 * run per call.
 */
final class Places {
  static final int CAPACITY = 256;
  static final int NULL = -1;

  /** Where each value's fixed-width slot is, or {@link #NULL}. */
  final int[] positions = new int[CAPACITY];

  /** Where the row or array around each slot starts, or {@link #NULL} within a null array. */
  final int[] origins = new int[CAPACITY];

  /** Where each value's variable part goes. Writing the value moves this past it. */
  final int[] ends = new int[CAPACITY];

  /** Room for the sizes of a run, while its container is measured. */
  final int[] sizes = new int[CAPACITY];

  int count;
  private @Nullable Places nested;

  /** The places for one level down. Columns nest depth first, so one per level is enough. */
  Places nested() {
    if (nested == null) {
      nested = new Places();
    }
    return nested;
  }

  /**
   * Points at one field of the rows at {@link #origins}, and marks it in those where it is null.
   */
  void selectField(Column field, int first, int ordinal, int slot, RowBuffer out) {
    for (int i = 0; i < count; i++) {
      positions[i] = origins[i] == NULL ? NULL : origins[i] + slot;
    }
    byte[] nulls = field.nulls();
    for (int i = 0; nulls != null && i < count; i++) {
      if (origins[i] != NULL) {
        out.addBit(origins[i], ordinal, nulls[first + i]);
        positions[i] |= -nulls[first + i];
      }
    }
  }

  boolean isNull(int i) {
    return positions[i] == NULL;
  }

  /** Points slot {@code i} at the next {@code length} bytes, and returns where they start. */
  int claim(int i, int length, RowBuffer out) {
    int start = ends[i];
    out.putPointer(positions[i], origins[i], start, length);
    ends[i] = start + UnsafeLayout.padded(length);
    return start;
  }
}
