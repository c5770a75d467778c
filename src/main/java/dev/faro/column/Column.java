package dev.faro.column;

import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A growable sequence of values of one Spark type, held in primitive heap arrays.
 *
 * <p>Every column can hold nulls, whatever the schema says. An array that an accessor returns is
 * valid until the column next grows.
 */
public abstract sealed class Column
    permits IntColumn, LongColumn, BytesColumn, NullColumn, CompositeColumn, RepeatedColumn {
  static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 64;
  private static final int DOUBLING_LIMIT = 1 << 16;

  private static final long NULL_HASH = 0x5DEECE66D1B54A33L;

  private int size;
  private int capacity;
  private byte[] nulls = new byte[0];
  private boolean anyNull;

  public final int size() {
    return size;
  }

  /** One byte per row, 1 where it is null, or null if no row is. */
  public final byte @Nullable [] nulls() {
    return anyNull ? nulls : null;
  }

  public final boolean isNull(int row) {
    return anyNull && nulls[row] != 0;
  }

  public final void setNull(int row) {
    nullsToSet()[row] = 1;
  }

  /** As {@link #nulls}, for a caller that has one to set. */
  public final byte[] nullsToSet() {
    if (!anyNull) {
      anyNull = true;
      if (nulls.length < capacity) {
        nulls = new byte[capacity];
      }
    }
    return nulls;
  }

  /** Marks the nulls of a run, with no branch on each. */
  final void markNulls(int first, Slots slots) {
    int any = 0;
    for (int i = 0; i < slots.count; i++) {
      any |= slots.positions[i];
    }
    if (any < 0) {
      byte[] marks = nullsToSet();
      for (int i = 0; i < slots.count; i++) {
        marks[first + i] = (byte) (slots.positions[i] >>> 31);
      }
    }
  }

  /** Adds rows that the caller then fills, and returns the first. Children do not grow with it. */
  public final int extend(int count) {
    int first = size;
    long needed = (long) first + count;
    if (needed > capacity) {
      growTo(grown(capacity, needed));
    }
    size = (int) needed;
    return first;
  }

  /**
   * Appends a range of the rows of another column of the same type.
   *
   * @param shared whether a string should share the entry of an equal one that is here already
   */
  final void appendRange(Column source, int from, int count, boolean shared) {
    int first = extend(count);
    if (source.hasNullIn(from, count)) {
      System.arraycopy(source.nulls, from, nullsToSet(), first, count);
    }
    copyValues(source, from, count, first, shared);
  }

  /** Appends the selected rows of some pages of the same type, in the order of the selection. */
  final void gather(PagedColumn source, Selection rows) {
    int first = extend(rows.count);
    if (source.hasNulls()) {
      // The loads have a loop of their own, so that their cache misses overlap.
      int[] marks = rows.starts();
      for (int i = 0; i < rows.count; i++) {
        byte[] own = source.nulls[rows.pages[i]];
        marks[i] = own == null ? 0 : own[rows.rows[i]];
      }
      for (int i = 0; i < rows.count; i++) {
        if (marks[i] != 0) {
          setNull(first + i);
        }
      }
    }
    gatherValues(source, rows, first);
  }

  /** Mixes each of a range of values into its element of {@code hashes}, from element 0 on. */
  public final void hash(int from, int count, long[] hashes) {
    hashValues(from, count, hashes);
    // A null row holds the same bits as zero or an empty value.
    for (int i = 0; anyNull && i < count; i++) {
      hashes[i] += NULL_HASH * nulls[from + i];
    }
  }

  private boolean hasNullIn(int from, int count) {
    for (int row = from; anyNull && row < from + count; row++) {
      if (nulls[row] != 0) {
        return true;
      }
    }
    return false;
  }

  /** Forgets the rows from this one on, in its children too. */
  void truncate(int rows) {
    if (anyNull) {
      Arrays.fill(nulls, rows, size, (byte) 0);
    }
    size = rows;
  }

  /** Makes room for this many times the values that it and its children have now. */
  void reserve(double factor) {
    int wanted = scaled(size, factor);
    if (wanted > capacity) {
      growTo(wanted);
    }
  }

  private void growTo(int rows) {
    capacity = rows;
    resize(rows);
    if (anyNull) {
      nulls = Arrays.copyOf(nulls, rows);
    }
  }

  /** Forgets the rows and keeps the arrays. */
  void clear() {
    if (anyNull) {
      Arrays.fill(nulls, 0, size, (byte) 0);
      anyNull = false;
    }
    size = 0;
  }

  /** Adds up a function of the bytes in each array of this column and of its children. */
  long sumOfArrays(LongUnaryOperator cost) {
    return cost.applyAsLong((long) capacity * bytesPerRow()) + cost.applyAsLong(nulls.length);
  }

  /** The part of {@link #sumOfArrays} that holds values. */
  long usedBytes() {
    return (long) size * (bytesPerRow() + (anyNull ? 1 : 0));
  }

  /** What reordering would add to {@link #sumOfArrays}, apart from the table's scratch. */
  long reorderingBytes() {
    return 0;
  }

  /** The size of the longest column from here down, which is what reordering needs room for. */
  int longestSize() {
    return size;
  }

  /** Moves each row {@code r} to {@code targets[r]}. */
  final void reorder(int[] targets, Scratch scratch) {
    if (anyNull) {
      scratch.scatter(nulls, targets, size);
    }
    reorderValues(targets, scratch);
  }

  /** Ends a {@link #reorder} for good: moves text after its rows, and frees the working arrays. */
  void settle(Scratch scratch) {
    for (Column child : children()) {
      child.settle(scratch);
    }
  }

  /** The bytes that a value takes in the fixed part of an {@code UnsafeArrayData}. */
  int slotWidth() {
    return Long.BYTES;
  }

  /**
   * Adds what each of {@code count} values takes beyond its slot to {@code sizes}, from {@code at}.
   *
   * @param spare free to be overwritten; {@code count} fits it if this column has children
   */
  void addSizes(int first, int count, int[] sizes, int at, Places spare) {}

  /** As {@link #addSizes}, for values that are fields of a row rather than elements of an array. */
  void addFieldSizes(int first, int count, int[] sizes, int at, Places spare) {
    addSizes(first, count, sizes, at, spare);
  }

  /** Writes the values from {@code first} on to those of their zeroed places that are not null. */
  abstract void write(int first, Places places, RowBuffer out);

  /** As {@link #write}, for fields that are {@code slot} bytes into their rows. */
  void writeField(int first, Places rows, RowBuffer out, int slot) {
    write(first, rows, out);
  }

  abstract void append(Slots slots);

  /** Fills the rows from {@code first} on for {@link #appendRange}, which has set their nulls. */
  abstract void copyValues(Column source, int from, int count, int first, boolean shared);

  /** Fills the rows from {@code first} on for {@link #gather}, which has set their nulls. */
  abstract void gatherValues(PagedColumn source, Selection rows, int first);

  /** Enters the arrays that {@link #gatherValues} reads as those of a page. */
  void listArrays(PagedColumn pages, int page) {}

  abstract void hashValues(int from, int count, long[] hashes);

  /** A bound on the bytes of any one value, which takes far less time than measuring each. */
  long maxValueBytes() {
    long bytes = bytesPerRow();
    for (Column child : children()) {
      bytes += child.maxValueBytes();
    }
    return bytes;
  }

  /** The columns that this one is made of. */
  List<Column> children() {
    return List.of();
  }

  abstract int bytesPerRow();

  abstract void resize(int rows);

  abstract void reorderValues(int[] targets, Scratch scratch);

  static int scaled(int length, double factor) {
    return (int) Math.min(MAX_ARRAY_LENGTH, length * factor);
  }

  /** Doubles while that is cheap, then grows by half, so that large buffers waste less. */
  static int grown(int capacity, long needed) {
    if (needed > MAX_ARRAY_LENGTH) {
      throw new IllegalStateException(
          "One column of a batch needs "
              + needed
              + " entries, which no Java array holds. Make the source's batches smaller, for"
              + " example with spark.sql.parquet.columnarReaderBatchSize.");
    }
    long next = capacity < DOUBLING_LIMIT ? 2L * capacity : capacity + (long) capacity / 2;
    return (int) Math.min(MAX_ARRAY_LENGTH, Math.max(needed, next));
  }
}
