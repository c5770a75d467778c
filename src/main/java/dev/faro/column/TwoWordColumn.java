package dev.faro.column;

/** A column of values that an {@code UnsafeRow} keeps as two words in its variable part. */
abstract sealed class TwoWordColumn extends CompositeColumn permits IntervalColumn, NanosColumn {
  private static final int BYTES = 2 * Long.BYTES;

  TwoWordColumn(Column... parts) {
    super(parts);
  }

  abstract void set(int row, long first, long second);

  abstract long firstWord(int row);

  abstract long secondWord(int row);

  @Override
  final void append(Slots slots) {
    int first = extendWithParts(slots.count);
    for (int i = 0; i < slots.count; i++) {
      int row = first + i;
      if (slots.isNull(i)) {
        set(row, 0, 0);
        setNull(row);
        for (Column part : parts) {
          part.setNull(row);
        }
      } else {
        set(row, slots.longAt(slots.start(i)), slots.longAt(slots.start(i) + Long.BYTES));
      }
    }
  }

  @Override
  final void addSizes(int first, int count, int[] sizes, int at, Places spare) {
    for (int i = 0; i < count; i++) {
      sizes[at + i] += isNull(first + i) ? 0 : BYTES;
    }
  }

  /** A field always takes both words, even when null, so that Spark can update it in place. */
  @Override
  final void addFieldSizes(int first, int count, int[] sizes, int at, Places spare) {
    for (int i = at; i < at + count; i++) {
      sizes[i] = UnsafeLayout.plus(sizes[i], BYTES);
    }
  }

  @Override
  final void writeField(int first, Places rows, RowBuffer out, int slot) {
    write(first, rows, out);
    for (int i = 0; i < rows.count; i++) {
      if (rows.isNull(i) && rows.origins[i] != Places.NULL) {
        out.putPointer(rows.origins[i] + slot, rows.origins[i], rows.ends[i], BYTES);
        rows.ends[i] += BYTES;
      }
    }
  }

  @Override
  final void write(int first, Places places, RowBuffer out) {
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        int start = places.claim(i, BYTES, out);
        out.putLong(start, firstWord(first + i));
        out.putLong(start + Long.BYTES, secondWord(first + i));
      }
    }
  }
}
