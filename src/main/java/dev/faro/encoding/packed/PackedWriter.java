package dev.faro.encoding.packed;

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

  private final ByteSink numbers;
  private final ByteSink text;
  private final IntegerPacker packer;
  private final StringWriter strings;
  private int[] perRow = new int[0];
  private long[] scaled = new long[0];

  public PackedWriter(ByteSink numbers, ByteSink text) {
    this.numbers = numbers;
    this.text = text;
    this.packer = new IntegerPacker(numbers);
    this.strings = new StringWriter(numbers, text, packer);
  }

  @Override
  public void write(Table table, int from, int to) {
    for (Column column : table.columns()) {
      write(column, from, to - from);
      numbers.endColumn();
      text.endColumn();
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
      strings.write(bytes, from, count, nulls);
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

  private int[] perRow(int count) {
    if (perRow.length < count) {
      perRow = new int[count + count / 4];
    }
    return perRow;
  }
}
