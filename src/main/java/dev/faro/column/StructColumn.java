package dev.faro.column;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/**
 * A column of structs, with one part per field. As in Spark's rows, a null struct has no fields:
 * the parts have a row for each struct that is not null.
 */
public final class StructColumn extends CompositeColumn {
  /** How many structs before each row are not null. Only a column with nulls needs it. */
  private int[] ranks = new int[1];

  private int rankedRows;
  private int[] fieldTargets = new int[0];

  StructColumn(Column[] fields) {
    super(fields);
  }

  @Override
  public int partRow(int row) {
    byte[] nulls = nulls();
    if (nulls == null) {
      return row;
    }
    if (row > rankedRows) {
      if (ranks.length <= size()) {
        ranks = Arrays.copyOf(ranks, grown(ranks.length, size() + 1L));
      }
      for (; rankedRows < row; rankedRows++) {
        ranks[rankedRows + 1] = ranks[rankedRows] + 1 - nulls[rankedRows];
      }
    }
    return ranks[row];
  }

  @Override
  void append(Slots slots) {
    int first = extend(slots.count);
    Slots fields = slots.nested();
    fields.count = 0;
    for (int i = 0; i < slots.count; i++) {
      if (slots.isNull(i)) {
        setNull(first + i);
      } else {
        fields.origins[fields.count++] = slots.start(i);
      }
    }
    appendFields(parts, fields);
  }

  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {
    if (!source.hasNulls()) {
      super.gatherValues(source, rows, first);
      return;
    }
    Selection fields = rows.nested();
    for (int i = 0; i < rows.count; i++) {
      if (!isNull(first + i)) {
        StructColumn page = (StructColumn) source.page(rows.pages[i]);
        fields.add(rows.pages[i], page.partRow(rows.rows[i]));
      }
    }
    super.gatherValues(source, fields, first);
  }

  @Override
  void addSizes(int first, int count, int[] sizes, int at, Places spare) {
    int firstField = partRow(first);
    measureRows(
        parts, firstField, partRow(first + count) - firstField, spare.sizes, 0, spare.nested());
    for (int i = 0, present = 0; i < count; i++) {
      if (!isNull(first + i)) {
        sizes[at + i] = UnsafeLayout.plus(sizes[at + i], spare.sizes[present++]);
      }
    }
  }

  @Override
  void write(int first, Places places, RowBuffer out) {
    Places rows = places.nested();
    rows.count = 0;
    for (int i = 0; i < places.count; i++) {
      if (!isNull(first + i)) {
        rows.origins[rows.count++] = places.isNull(i) ? Places.NULL : places.ends[i];
      }
    }
    writeRows(parts, partRow(first), rows, out);
    for (int i = 0, present = -1; i < places.count; i++) {
      present += isNull(first + i) ? 0 : 1;
      if (!places.isNull(i)) {
        places.claim(i, rows.ends[present] - rows.origins[present], out);
      }
    }
  }

  @Override
  void reorderValues(int[] targets, Scratch scratch) {
    byte[] moved = nulls();
    if (moved == null) {
      super.reorderValues(targets, scratch);
      return;
    }
    rankedRows = 0;
    int present = partRow(size());
    if (fieldTargets.length < present) {
      fieldTargets = new int[present];
    }
    for (int row = 0, field = 0; field < present; row++) {
      if (moved[targets[row]] == 0) {
        fieldTargets[field++] = ranks[targets[row]];
      }
    }
    super.reorderValues(fieldTargets, scratch);
  }

  @Override
  void settle(Scratch scratch) {
    fieldTargets = new int[0];
    super.settle(scratch);
  }

  @Override
  void truncate(int rows) {
    super.truncate(rows);
    rankedRows = Math.min(rankedRows, rows);
  }

  @Override
  void clear() {
    super.clear();
    rankedRows = 0;
  }

  @Override
  long sumOfArrays(LongUnaryOperator cost) {
    return super.sumOfArrays(cost)
        + cost.applyAsLong((long) Integer.BYTES * ranks.length)
        + cost.applyAsLong((long) Integer.BYTES * fieldTargets.length);
  }

  @Override
  long reorderingBytes() {
    long bytes = nulls() == null ? 0 : Integer.BYTES * Math.max(0, 2L * size() - indexEntries());
    for (Column part : parts) {
      bytes += part.reorderingBytes();
    }
    return bytes;
  }

  private long indexEntries() {
    return ranks.length + (long) fieldTargets.length;
  }

  /** Appends the rows that start at {@code rows.origins}, a field at a time. */
  static void appendFields(Column[] fields, Slots rows) {
    for (int ordinal = 0; ordinal < fields.length; ordinal++) {
      rows.selectField(ordinal, fields.length);
      fields[ordinal].append(rows);
    }
  }

  /** Puts the sizes of rows, as {@code UnsafeRow}s, in {@code sizes} from {@code at}. */
  static void measureRows(
      Column[] fields, int first, int count, int[] sizes, int at, Places spare) {
    Arrays.fill(sizes, at, at + count, UnsafeLayout.fixedRowBytes(fields.length));
    for (Column field : fields) {
      field.addFieldSizes(first, count, sizes, at, spare);
    }
  }

  /** Writes rows at {@code rows.origins}, a field at a time, and leaves their ends in it. */
  static void writeRows(Column[] fields, int first, Places rows, RowBuffer out) {
    int fixedBytes = UnsafeLayout.fixedRowBytes(fields.length);
    for (int i = 0; i < rows.count; i++) {
      rows.ends[i] = rows.origins[i] + fixedBytes;
    }
    for (int ordinal = 0; ordinal < fields.length; ordinal++) {
      int slot = UnsafeLayout.bitmapBytes(fields.length) + Long.BYTES * ordinal;
      rows.selectField(fields[ordinal], first, ordinal, slot, out);
      fields[ordinal].writeField(first, rows, out, slot);
    }
  }
}
