package dev.faro.encoding.arrow;

import static dev.faro.encoding.arrow.RowSelection.GAP;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.CompositeColumn;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.NullColumn;
import dev.faro.column.RepeatedColumn;
import dev.faro.column.Table;
import dev.faro.column.WideDecimalColumn;
import dev.faro.encoding.common.Bitmaps;
import dev.faro.encoding.common.PayloadWriter;
import dev.faro.frame.ByteSink;
import dev.faro.frame.LittleEndian;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes rows in the {@code arrow} encoding, as one Arrow IPC record batch message in the first
 * section of a frame's payload.
 */
public final class ArrowWriter implements PayloadWriter {
  private static final int DECIMAL_BYTES = 16;

  private final ByteSink out;
  private final ByteSink body = new ByteSink();
  private final List<ArrowMessage.Node> nodes = new ArrayList<>();
  private final List<ArrowMessage.Span> buffers = new ArrayList<>();

  public ArrowWriter(ByteSink out) {
    this.out = out;
  }

  @Override
  public void write(Table table, int from, int to) {
    for (Column column : table.columns()) {
      write(column, RowSelection.range(from, to - from));
    }
    new ArrowMessage(to - from, nodes, buffers, body.length()).write(out);
    out.put(body.bytes(), 0, body.length());
    body.clear();
    nodes.clear();
    buffers.clear();
  }

  private void write(Column column, RowSelection selection) {
    int validity = body.length();
    int nullCount =
        column instanceof NullColumn ? selection.count() : writeValidity(column, selection);
    nodes.add(new ArrowMessage.Node(selection.count(), nullCount));
    if (column instanceof NullColumn) {
      return;
    }
    endBuffer(validity);
    if (column instanceof IntColumn ints) {
      writeInts(ints, selection);
    } else if (column instanceof LongColumn longs) {
      writeLongs(longs, selection);
    } else if (column instanceof WideDecimalColumn decimals) {
      writeWideDecimals(decimals, selection);
    } else if (column instanceof BytesColumn bytes) {
      writeBytes(bytes, selection);
    } else if (column instanceof RepeatedColumn repeated) {
      writeRepeated(repeated, selection);
    } else {
      writeParts((CompositeColumn) column, selection);
    }
  }

  /** Writes the validity bitmap, unless there are no nulls, and returns the number of nulls. */
  private int writeValidity(Column column, RowSelection selection) {
    byte[] nulls = column.nulls();
    int from = selection.start();
    if (!selection.isRange()) {
      nulls = new byte[selection.count()];
      from = 0;
      for (int i = 0; i < nulls.length; i++) {
        nulls[i] = (byte) (selection.row(i) == GAP || column.isNull(selection.row(i)) ? 1 : 0);
      }
    }
    int nullCount = Bitmaps.countNulls(nulls, from, from + selection.count());
    if (nulls != null && nullCount > 0) {
      Bitmaps.writeValidity(nulls, from, selection.count(), body);
    }
    return nullCount;
  }

  private void writeInts(IntColumn column, RowSelection selection) {
    int[] values = column.values();
    IntColumn.Kind kind = column.kind();
    int count = selection.count();
    int start =
        kind == IntColumn.Kind.BOOLEAN
            ? body.extendWithZeros(Bitmaps.bytesFor(count))
            : body.extend((long) count * kind.bytes());
    byte[] bytes = body.bytes();
    for (int i = 0; i < count; i++) {
      int value = selection.row(i) == GAP ? 0 : values[selection.row(i)];
      switch (kind) {
        case BOOLEAN -> bytes[start + (i >>> 3)] |= (byte) ((value == 0 ? 0 : 1) << (i & 7));
        case BYTE -> bytes[start + i] = (byte) value;
        case SHORT -> LittleEndian.putShort(bytes, start + i * Short.BYTES, (short) value);
        case INT, FLOAT -> LittleEndian.putInt(bytes, start + i * Integer.BYTES, value);
      }
    }
    endBuffer(start);
  }

  private void writeLongs(LongColumn column, RowSelection selection) {
    int width = column.isDecimal() ? DECIMAL_BYTES : Long.BYTES;
    int start = body.extend((long) selection.count() * width);
    for (int i = 0; i < selection.count(); i++) {
      long value = valueAt(column.values(), selection.row(i));
      LittleEndian.putLong(body.bytes(), start + i * width, value);
      if (width == DECIMAL_BYTES) {
        LittleEndian.putLong(body.bytes(), start + i * width + Long.BYTES, value >> 63);
      }
    }
    endBuffer(start);
  }

  private void writeWideDecimals(WideDecimalColumn column, RowSelection selection) {
    int start = body.extend((long) selection.count() * DECIMAL_BYTES);
    for (int i = 0; i < selection.count(); i++) {
      int at = start + i * DECIMAL_BYTES;
      LittleEndian.putLong(body.bytes(), at, valueAt(column.low(), selection.row(i)));
      LittleEndian.putLong(body.bytes(), at + Long.BYTES, valueAt(column.high(), selection.row(i)));
    }
    endBuffer(start);
  }

  private void writeBytes(BytesColumn column, RowSelection selection) {
    ByteEntries entries = column.entries();
    int offsets = body.length();
    int end = 0;
    body.putInt(end);
    for (int i = 0; i < selection.count(); i++) {
      end += entries.length(entryAt(column, selection.row(i)));
      body.putInt(end);
    }
    endBuffer(offsets);
    int data = body.length();
    for (int i = 0; i < selection.count(); i++) {
      int entry = entryAt(column, selection.row(i));
      body.put(entries.bytes(), entries.offsets()[entry], entries.length(entry));
    }
    endBuffer(data);
  }

  /**
   * Writes an array or map column. Only gaps separate the selected rows, so their elements are one
   * contiguous range.
   */
  private void writeRepeated(RepeatedColumn column, RowSelection selection) {
    int[] offsets = column.offsets();
    int start = body.length();
    int elements = 0;
    int end = 0;
    body.putInt(elements);
    for (int i = 0; i < selection.count(); i++) {
      int row = selection.row(i);
      if (row != GAP) {
        end = offsets[row + 1];
        elements += end - offsets[row];
      }
      body.putInt(elements);
    }
    endBuffer(start);
    if (column.isMap()) {
      // Arrow puts a struct of entries, which has no nulls, between a map and its children.
      nodes.add(new ArrowMessage.Node(elements, 0));
      endBuffer(body.length());
    }
    for (Column child : column.children()) {
      write(child, RowSelection.range(end - elements, elements));
    }
  }

  private void writeParts(CompositeColumn column, RowSelection selection) {
    RowSelection inParts =
        column.nulls() == null
            ? selection
            : RowSelection.of(
                selection
                    .rows()
                    .map(row -> row == GAP || column.isNull(row) ? GAP : column.partRow(row)));
    for (Column part : column.parts()) {
      write(part, inParts);
    }
  }

  private static long valueAt(long[] values, int row) {
    return row == GAP ? 0 : values[row];
  }

  private static int entryAt(BytesColumn column, int row) {
    return row == GAP ? 0 : column.ids()[row];
  }

  private void endBuffer(int start) {
    buffers.add(new ArrowMessage.Span(start, body.length() - start));
    body.extendWithZeros(-body.length() & 7);
  }
}
