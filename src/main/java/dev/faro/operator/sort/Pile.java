package dev.faro.operator.sort;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.WideDecimalColumn;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a sort's input, as a copy of each batch, so that no array is large or ever grows. A
 * row's id is its batch's number and then its place in the batch.
 */
abstract sealed class Pile {
  static final int ROW_BITS = 15;
  static final int MAX_BATCHES = 1 << (Integer.SIZE - 1 - ROW_BITS);
  private static final int ROW_MASK = (1 << ROW_BITS) - 1;

  private byte[] @Nullable [] nulls = new byte[0][];
  private boolean anyNull;

  /** For a flat column like this one. */
  static Pile of(Column column) {
    if (column instanceof IntColumn) {
      return new Ints();
    } else if (column instanceof LongColumn) {
      return new Longs();
    }
    return column instanceof BytesColumn ? new Bytes() : new Wide();
  }

  /** Copies the next batch, and returns the bytes that this took. */
  final long add(int batch, Column column) {
    byte[] source = column.nulls();
    nulls = roomFor(batch, nulls);
    if (source != null) {
      anyNull = true;
      nulls[batch] = Arrays.copyOf(source, column.size());
    }
    return addValues(batch, column) + (source == null ? 0 : column.size());
  }

  /** Fills an empty column with some rows. */
  final void gather(int[] ids, int from, int count, Column target) {
    gatherValues(ids, from, count, target);
    for (int i = 0; anyNull && i < count; i++) {
      if (isNull(ids[from + i])) {
        target.setNull(i);
      }
    }
  }

  final boolean hasNull() {
    return anyNull;
  }

  final boolean isNull(int id) {
    byte[] batch = nulls[id >>> ROW_BITS];
    return batch != null && batch[id & ROW_MASK] != 0;
  }

  /** The most bytes that one value has. */
  int longestValue() {
    return Long.BYTES;
  }

  abstract long addValues(int batch, Column column);

  abstract void gatherValues(int[] ids, int from, int count, Column target);

  private static <T extends @Nullable Object> T[] roomFor(int batch, T[] batches) {
    return batch < batches.length ? batches : Arrays.copyOf(batches, 2 * batch + 1);
  }

  static final class Ints extends Pile {
    private int[][] values = new int[0][];

    int get(int id) {
      return values[id >>> ROW_BITS][id & ROW_MASK];
    }

    @Override
    long addValues(int batch, Column column) {
      values = roomFor(batch, values);
      values[batch] = Arrays.copyOf(((IntColumn) column).values(), column.size());
      return (long) Integer.BYTES * column.size();
    }

    @Override
    void gatherValues(int[] ids, int from, int count, Column target) {
      target.extend(count);
      int[] out = ((IntColumn) target).values();
      for (int i = 0; i < count; i++) {
        out[i] = get(ids[from + i]);
      }
    }
  }

  static final class Longs extends Pile {
    private long[][] values = new long[0][];

    long get(int id) {
      return values[id >>> ROW_BITS][id & ROW_MASK];
    }

    @Override
    long addValues(int batch, Column column) {
      return keep(batch, Arrays.copyOf(((LongColumn) column).values(), column.size()));
    }

    @Override
    void gatherValues(int[] ids, int from, int count, Column target) {
      target.extend(count);
      copy(ids, from, count, ((LongColumn) target).values());
    }

    private long keep(int batch, long[] own) {
      values = roomFor(batch, values);
      values[batch] = own;
      return (long) Long.BYTES * own.length;
    }

    private void copy(int[] ids, int from, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = get(ids[from + i]);
      }
    }
  }

  static final class Wide extends Pile {
    final Longs high = new Longs();
    final Longs low = new Longs();

    @Override
    long addValues(int batch, Column column) {
      WideDecimalColumn halves = (WideDecimalColumn) column;
      return high.keep(batch, Arrays.copyOf(halves.high(), column.size()))
          + low.keep(batch, Arrays.copyOf(halves.low(), column.size()));
    }

    @Override
    void gatherValues(int[] ids, int from, int count, Column target) {
      WideDecimalColumn halves = (WideDecimalColumn) target;
      halves.extendWithParts(count);
      high.copy(ids, from, count, halves.high());
      low.copy(ids, from, count, halves.low());
    }
  }

  static final class Bytes extends Pile {
    /** Each value's start in its batch's text, and then its length. */
    private final Longs spans = new Longs();

    private byte[][] text = new byte[0][];
    private long[] gathered = new long[0];
    private int longest;

    /** It has a word to spare at its end. */
    byte[] textOf(int id) {
      return text[id >>> ROW_BITS];
    }

    int start(int id) {
      return (int) (spans.get(id) >>> Integer.SIZE);
    }

    int length(int id) {
      return (int) spans.get(id);
    }

    @Override
    int longestValue() {
      return longest;
    }

    @Override
    long addValues(int batch, Column column) {
      ByteEntries entries = ((BytesColumn) column).entries();
      int[] entryOfRow = ((BytesColumn) column).ids();
      long[] own = new long[column.size()];
      for (int row = 0; row < own.length; row++) {
        int length = entries.length(entryOfRow[row]);
        own[row] = ((long) entries.offsets()[entryOfRow[row]] << Integer.SIZE) | length;
        longest = Math.max(longest, length);
      }
      text = roomFor(batch, text);
      text[batch] = Arrays.copyOf(entries.bytes(), entries.offsets()[entries.count()] + Long.BYTES);
      return spans.keep(batch, own) + text[batch].length;
    }

    @Override
    void gatherValues(int[] ids, int from, int count, Column target) {
      if (gathered.length < count) {
        gathered = new long[count];
      }
      // In a loop of their own, whose cache misses overlap.
      spans.copy(ids, from, count, gathered);
      BytesColumn column = (BytesColumn) target;
      column.extend(count);
      for (int i = 0; i < count; i++) {
        column.ids()[i] =
            column
                .entries()
                .addUnshared(
                    textOf(ids[from + i]), (int) (gathered[i] >>> Integer.SIZE), (int) gathered[i]);
      }
    }
  }
}
