package dev.faro.column;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** A column of strings or binaries. Each row refers to an entry, so reordering moves no text. */
public final class BytesColumn extends Column {
  private final boolean strings;
  private final ByteEntries entries = new ByteEntries();
  private int[] ids = new int[0];

  BytesColumn(boolean strings) {
    this.strings = strings;
  }

  public ByteEntries entries() {
    return entries;
  }

  /** The entry of each row. A null row's entry is empty. */
  public int[] ids() {
    return ids;
  }

  @Override
  void append(Slots slots) {
    int first = extend(slots.count);
    for (int i = 0; i < slots.count; i++) {
      if (slots.isNull(i)) {
        appendNull(first + i);
      } else {
        long address = (long) BYTE_ARRAY_OFFSET + slots.start(i);
        ids[first + i] = entries.add(slots.bytes, address, slots.length(i));
      }
    }
  }

  /**
   * Copies the rows of a vector that a range of {@code rows} lists, and returns how many it took.
   * It stops after the row that takes it past {@code maxBytes}, since a value that a scan holds
   * once may be copied for every row.
   */
  int append(ColumnVector vector, int[] rows, int from, int count, long maxBytes, Scratch scratch) {
    int shift = extend(count) - from;
    long limit = entries.usedBytes() + maxBytes;
    int to = from + count;
    int end;
    if (vector instanceof WritableColumnVector scanned && scanned.hasDictionary()) {
      end = appendCodes(scanned, rows, from, to, shift, limit, scratch.emptyMemo());
    } else if (vector instanceof OnHeapColumnVector scanned) {
      end = appendInPlace(scanned, rows, from, to, shift, limit);
    } else {
      end = appendByGetter(vector, rows, from, to, shift, limit);
    }
    truncate(end + shift);
    return end - from;
  }

  private int appendByGetter(
      ColumnVector vector, int[] rows, int from, int to, int shift, long limit) {
    int i = from;
    for (; i < to && entries.usedBytes() <= limit; i++) {
      if (vector.isNullAt(rows[i])) {
        appendNull(i + shift);
      } else {
        ids[i + shift] = entryOf(vector, rows[i]);
      }
    }
    return i;
  }

  /** Reads the vector's own array, where its getters would build an object or a copy per value. */
  private int appendInPlace(
      OnHeapColumnVector vector, int[] rows, int from, int to, int shift, long limit) {
    byte[] text = vector.arrayData().getByteBuffer(0, 0).array();
    int i = from;
    for (; i < to && entries.usedBytes() <= limit; i++) {
      int row = rows[i];
      if (vector.isNullAt(row)) {
        appendNull(i + shift);
      } else {
        long address = (long) BYTE_ARRAY_OFFSET + vector.getArrayOffset(row);
        ids[i + shift] = entries.add(text, address, vector.getArrayLength(row));
      }
    }
    return i;
  }

  /** Translates a scan's dictionary codes to entries, touching each value's bytes about once. */
  private int appendCodes(
      WritableColumnVector vector,
      int[] rows,
      int from,
      int to,
      int shift,
      long limit,
      long[] memo) {
    WritableColumnVector codes = vector.getDictionaryIds();
    int end = to;
    for (int i = from; i < end; i++) {
      int row = rows[i];
      if (vector.isNullAt(row)) {
        appendNull(i + shift);
        continue;
      }
      int code = codes.getDictId(row);
      int slot = code & (memo.length - 1);
      if ((int) (memo[slot] >>> 32) != code) {
        memo[slot] = ((long) code << 32) | entryOf(vector, row);
        end = entries.usedBytes() > limit ? i + 1 : end;
      }
      ids[i + shift] = (int) memo[slot];
    }
    return end;
  }

  private int entryOf(ColumnVector vector, int row) {
    if (strings) {
      UTF8String value = vector.getUTF8String(row);
      return entries.add(value.getBaseObject(), value.getBaseOffset(), value.numBytes());
    }
    byte[] value = vector.getBinary(row);
    return entries.add(value, BYTE_ARRAY_OFFSET, value.length);
  }

  private void appendNull(int row) {
    setNull(row);
    ids[row] = 0;
  }

  @Override
  void copyValues(Column source, int from, int count, int first, boolean shared) {
    BytesColumn text = (BytesColumn) source;
    System.arraycopy(text.ids, from, ids, first, count);
    if (shared) {
      entries.shareFrom(text.entries, ids, first, first + count);
    } else {
      entries.copyFrom(text.entries, ids, first, first + count);
    }
  }

  /** Each step has a loop of its own, so that the cache misses of many rows overlap. */
  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {
    int[] starts = rows.starts();
    int[] lengths = rows.lengths();
    for (int i = 0; i < rows.count; i++) {
      starts[i] = source.entryAt(rows.pages[i], rows.rows[i]);
    }
    for (int i = 0; i < rows.count; i++) {
      int[] offsets = source.offsets[rows.pages[i]];
      int entry = starts[i];
      starts[i] = offsets[entry];
      lengths[i] = offsets[entry + 1] - offsets[entry];
    }
    int firstEntry = entries.extend(lengths, rows.count);
    byte[] bytes = entries.bytes();
    int[] offsets = entries.offsets();
    for (int i = 0; i < rows.count; i++) {
      ids[first + i] = ByteStrings.touch(source.bytes[rows.pages[i]], starts[i], lengths[i]);
    }
    for (int i = 0; i < rows.count; i++) {
      byte[] text = source.bytes[rows.pages[i]];
      ByteStrings.copy(text, starts[i], bytes, offsets[firstEntry + i], lengths[i]);
      ids[first + i] = firstEntry + i;
    }
  }

  @Override
  void listArrays(PagedColumn pages, int page) {
    int shuffled = 0;
    for (int row = 0; row < size(); row++) {
      shuffled |= ids[row] ^ (row + 1);
    }
    pages.ints[page] = shuffled == 0 ? PagedColumn.ROW_ORDER : ids;
    pages.offsets[page] = entries.offsets();
    pages.bytes[page] = entries.bytes();
  }

  @Override
  long maxValueBytes() {
    int longest = 0;
    for (int entry = 1; entry < entries.count(); entry++) {
      longest = Math.max(longest, entries.length(entry));
    }
    return Long.BYTES + (long) longest;
  }

  @Override
  void hashValues(int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      int entry = ids[from + i];
      long address = (long) BYTE_ARRAY_OFFSET + entries.offsets()[entry];
      hashes[i] = XXH64.hashUnsafeBytes(entries.bytes(), address, entries.length(entry), hashes[i]);
    }
  }

  @Override
  void addSizes(int first, int count, int[] sizes, int at, Places spare) {
    int[] offsets = entries.offsets();
    for (int i = 0; i < count; i++) {
      int entry = ids[first + i];
      int sum = sizes[at + i] + UnsafeLayout.padded(offsets[entry + 1] - offsets[entry]);
      // As UnsafeLayout.plus, without a branch.
      sizes[at + i] = (sum | (sum >> 31)) & Integer.MAX_VALUE;
    }
  }

  /** What a range of its values takes in an {@code UnsafeArrayData}, beyond their slots. */
  long paddedBytes(int from, int to) {
    int[] offsets = entries.offsets();
    long bytes = 0;
    for (int row = from; row < to; row++) {
      bytes += UnsafeLayout.padded(offsets[ids[row] + 1] - offsets[ids[row]]);
    }
    return bytes;
  }

  @Override
  void write(int first, Places places, RowBuffer out) {
    byte[] text = entries.bytes();
    int[] offsets = entries.offsets();
    for (int i = 0; i < places.count; i++) {
      if (!places.isNull(i)) {
        int entry = ids[first + i];
        int length = offsets[entry + 1] - offsets[entry];
        out.putPadded(places.claim(i, length, out), text, offsets[entry], length);
      }
    }
  }

  @Override
  void reserve(double factor) {
    super.reserve(factor);
    entries.reserve(factor);
  }

  @Override
  void clear() {
    super.clear();
    entries.clear();
  }

  @Override
  long sumOfArrays(LongUnaryOperator cost) {
    return super.sumOfArrays(cost) + entries.sumOfArrays(cost);
  }

  @Override
  long usedBytes() {
    return super.usedBytes() + entries.usedBytes();
  }

  @Override
  int bytesPerRow() {
    return Integer.BYTES;
  }

  @Override
  void resize(int rows) {
    ids = Arrays.copyOf(ids, rows);
  }

  @Override
  void reorderValues(int[] targets, Scratch scratch) {
    scratch.scatter(ids, targets, size());
  }

  @Override
  void settle(Scratch scratch) {
    entries.renumber(ids, size(), scratch);
  }
}
