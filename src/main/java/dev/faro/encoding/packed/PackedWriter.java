package dev.faro.encoding.packed;

import dev.faro.column.ByteEntries;
import dev.faro.column.ByteStrings;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.CompositeColumn;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.NullColumn;
import dev.faro.column.RepeatedColumn;
import dev.faro.column.Table;
import dev.faro.encoding.common.Bitmaps;
import dev.faro.encoding.common.PayloadWriter;
import dev.faro.frame.ByteSink;
import org.jspecify.annotations.Nullable;

/**
 * Encodes rows in Faro's own {@code packed} encoding, which bit-packs numbers and
 * dictionary-encodes repeated strings.
 *
 * <p>The bytes of strings go to a separate section of the payload, so that the compressor spends
 * its window on data that can repeat, and skips quickly over packed bits.
 */
public final class PackedWriter implements PayloadWriter {
  static final int NO_NULLS = 0;
  static final int SOME_NULLS = 1;
  static final int ALL_NULLS = 2;

  /** So much text stays in the processor's cache. */
  private static final int CACHED_BYTES = 256 << 10;

  private final ByteSink numbers;
  private final ByteSink text;
  private final IntegerPacker packer;

  /**
   * For each of a column's entries, its code in the current dictionary plus one, or zero if it has
   * no code.
   */
  private final int[] codeOfEntry = new int[ByteEntries.MAX_SHARED];

  private final int[] dictionary = new int[ByteEntries.MAX_SHARED];
  private final int[] touched = new int[128];
  private int[] perRow = new int[0];
  private long[] scaled = new long[0];

  public PackedWriter(ByteSink numbers, ByteSink text) {
    this.numbers = numbers;
    this.text = text;
    this.packer = new IntegerPacker(numbers);
  }

  @Override
  public void write(Table table, int from, int to) {
    for (Column column : table.columns()) {
      write(column, from, to - from);
    }
  }

  private void write(Column column, int from, int count) {
    if (count == 0 || column instanceof NullColumn) {
      return;
    }
    byte[] nulls = writeNulls(column, from, count);
    if (column instanceof IntColumn ints) {
      packer.pack(ints.values(), from, count, nulls, from);
    } else if (column instanceof LongColumn doubles && doubles.isDouble()) {
      writeDoubles(doubles.values(), from, count, nulls);
    } else if (column instanceof LongColumn longs) {
      packer.pack(longs.values(), from, count, nulls, from);
    } else if (column instanceof BytesColumn bytes) {
      writeBytes(bytes, from, count, nulls);
    } else if (column instanceof RepeatedColumn repeated) {
      writeRepeated(repeated, from, count, nulls);
    } else {
      CompositeColumn composite = (CompositeColumn) column;
      int first = composite.partRow(from);
      for (Column part : composite.parts()) {
        write(part, first, composite.partRow(from + count) - first);
      }
    }
  }

  /**
   * Writes which rows are null. Returns the column's null flags, or null if this range has no
   * nulls.
   */
  private byte @Nullable [] writeNulls(Column column, int from, int count) {
    byte[] nulls = column.nulls();
    int nullCount = Bitmaps.countNulls(nulls, from, from + count);
    if (nulls == null || nullCount == 0) {
      numbers.putByte(NO_NULLS);
      return null;
    }
    numbers.putByte(nullCount == count ? ALL_NULLS : SOME_NULLS);
    if (nullCount < count) {
      Bitmaps.writeValidity(nulls, from, count, numbers);
    }
    return nulls;
  }

  private void writeDoubles(long[] bits, int from, int count, byte @Nullable [] nulls) {
    if (scaled.length < count) {
      scaled = new long[count + count / 4];
    }
    int places = DecimalDoubles.toScaledLongs(bits, from, count, scaled);
    numbers.putByte(places + 1);
    packer.pack(places < 0 ? bits : scaled, places < 0 ? from : 0, count, nulls, from);
  }

  private void writeRepeated(RepeatedColumn column, int from, int count, byte @Nullable [] nulls) {
    int[] offsets = column.offsets();
    int[] lengths = perRow(count);
    for (int i = 0; i < count; i++) {
      lengths[i] = offsets[from + i + 1] - offsets[from + i];
    }
    packer.pack(lengths, 0, count, nulls, from);
    for (Column child : column.children()) {
      write(child, offsets[from], offsets[from + count] - offsets[from]);
    }
  }

  private void writeBytes(BytesColumn column, int from, int count, byte @Nullable [] nulls) {
    ByteEntries entries = column.entries();
    int distinct = entries.count() <= ByteEntries.MAX_SHARED ? assignCodes(column, from, count) : 0;
    // A dictionary is worthwhile once 25% of the rows repeat a value.
    if (distinct > 0 && distinct <= count - (count + 3) / 4) {
      numbers.putVarLong(distinct);
      packer.pack(perRow, 0, count, nulls, from);
      writeEntries(entries, dictionary, 0, distinct, null);
    } else {
      numbers.putVarLong(0);
      writeEntries(entries, column.ids(), from, count, nulls);
    }
  }

  /** Fills {@link #dictionary} and puts each row's code in {@link #perRow}. */
  private int assignCodes(BytesColumn column, int from, int count) {
    int[] ids = column.ids();
    int[] codes = perRow(count);
    int distinct = 0;
    for (int i = 0; i < count; i++) {
      int entry = ids[from + i];
      if (codeOfEntry[entry] == 0) {
        dictionary[distinct++] = entry;
        codeOfEntry[entry] = distinct;
      }
      codes[i] = codeOfEntry[entry] - 1;
    }
    for (int code = 0; code < distinct; code++) {
      codeOfEntry[dictionary[code]] = 0;
    }
    return distinct;
  }

  private void writeEntries(
      ByteEntries entries, int[] ids, int from, int count, byte @Nullable [] nulls) {
    int[] offsets = entries.offsets();
    int[] lengths = perRow(count);
    long total = 0;
    for (int i = 0; i < count; i++) {
      int entry = ids[from + i];
      lengths[i] = offsets[entry + 1] - offsets[entry];
      total += lengths[i];
    }
    packer.pack(lengths, 0, count, nulls, from);
    int at = text.extend(total);
    byte[] source = entries.bytes();
    byte[] target = text.bytes();
    for (int block = 0; block < count; block += touched.length) {
      int end = Math.min(count, block + touched.length);
      for (int i = block; source.length > CACHED_BYTES && i < end; i++) {
        touched[i - block] = ByteStrings.touch(source, offsets[ids[from + i]], lengths[i]);
      }
      for (int i = block; i < end; i++) {
        ByteStrings.copy(source, offsets[ids[from + i]], target, at, lengths[i]);
        at += lengths[i];
      }
    }
  }

  private int[] perRow(int count) {
    if (perRow.length < count) {
      perRow = new int[count + count / 4];
    }
    return perRow;
  }
}
