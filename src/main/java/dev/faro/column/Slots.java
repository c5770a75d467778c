package dev.faro.column;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * The byte positions from which one column's values are read, while {@code UnsafeRow}s are
 * converted to columns. Reading a whole run per call keeps type dispatch out of the per-value
 * loops.
 */
final class Slots {
  static final int CAPACITY = 1024;
  static final int NULL = -1;

  /** Where each value's fixed-width slot is, or {@link #NULL}. */
  final int[] positions = new int[CAPACITY];

  /** Where the row or array around each slot starts; pointers are relative to it. */
  final int[] origins = new int[CAPACITY];

  /** Room for where each array starts, while a column of them is read. */
  final int[] arrayStarts = new int[CAPACITY];

  byte[] bytes = new byte[0];
  int count;
  private @Nullable Slots nested;

  /** The slots for one level down. Columns nest depth first, so one per level is enough. */
  Slots nested() {
    if (nested == null) {
      nested = new Slots();
    }
    nested.bytes = bytes;
    return nested;
  }

  /** Lets go of the block, which may be one huge row. */
  void detach() {
    byte[] none = new byte[0];
    for (Slots level = this; level != null; level = level.nested) {
      level.bytes = none;
    }
  }

  /** Points at one field of the rows that start at {@link #origins}. */
  void selectField(int ordinal, int fieldCount) {
    int slot = UnsafeLayout.bitmapBytes(fieldCount) + Long.BYTES * ordinal;
    for (int i = 0; i < count; i++) {
      int origin = origins[i];
      // All ones for a null, with no branch to mispredict.
      int absent = -(int) ((longAt(origin + (ordinal >>> 6) * Long.BYTES) >>> ordinal) & 1);
      positions[i] = (origin + slot) | absent;
    }
  }

  boolean isNull(int i) {
    return positions[i] == NULL;
  }

  boolean isBitSet(int bitmap, int bit) {
    return (longAt(bitmap + (bit >>> 6) * Long.BYTES) & (1L << bit)) != 0;
  }

  /** Where the variable part of value {@code i} starts. */
  int start(int i) {
    return origins[i] + (int) (longAt(positions[i]) >>> 32);
  }

  /** The length of the variable part of value {@code i}. */
  int length(int i) {
    return (int) longAt(positions[i]);
  }

  long longAt(int position) {
    return Platform.getLong(bytes, (long) BYTE_ARRAY_OFFSET + position);
  }

  int intAt(int position) {
    return Platform.getInt(bytes, (long) BYTE_ARRAY_OFFSET + position);
  }

  short shortAt(int position) {
    return Platform.getShort(bytes, (long) BYTE_ARRAY_OFFSET + position);
  }
}
