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

/** The {@code arrow} encoding: one encapsulated IPC record batch message, in the first section. */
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

  private void write(Column column, RowSelection picks) {
    int validity = body.length();
    int nullCount = column instanceof NullColumn ? picks.count() : writeValidity(column, picks);
    nodes.add(new ArrowMessage.Node(picks.count(), nullCount));
    if (column instanceof NullColumn) {
      return;
    }
    endBuffer(validity);
    if (column instanceof IntColumn ints) {
      writeInts(ints, picks);
    } else if (column instanceof LongColumn longs) {
      writeLongs(longs, picks);
    } else if (column instanceof WideDecimalColumn decimals) {
      writeWideDecimals(decimals, picks);
    } else if (column instanceof BytesColumn bytes) {
      writeBytes(bytes, picks);
    } else if (column instanceof RepeatedColumn repeated) {
      writeRepeated(repeated, picks);
    } else {
      writeParts((CompositeColumn) column, picks);
    }
  }

  /** Returns the number of nulls, and writes nothing if there are none. */
  private int writeValidity(Column column, RowSelection picks) {
    byte[] nulls = column.nulls();
    int from = picks.start();
    if (!picks.isRange()) {
      nulls = new byte[picks.count()];
      from = 0;
      for (int i = 0; i < nulls.length; i++) {
        nulls[i] = (byte) (picks.row(i) == GAP || column.isNull(picks.row(i)) ? 1 : 0);
      }
    }
    int nullCount = Bitmaps.countNulls(nulls, from, from + picks.count());
    if (nulls != null && nullCount > 0) {
      Bitmaps.writeValidity(nulls, from, picks.count(), body);
    }
    return nullCount;
  }

  private void writeInts(IntColumn column, RowSelection picks) {
    int[] values = column.values();
    IntColumn.Kind kind = column.kind();
    int count = picks.count();
    int start =
        kind == IntColumn.Kind.BOOLEAN
            ? body.extendWithZeros(Bitmaps.bytesFor(count))
            : body.extend((long) count * kind.bytes());
    byte[] bytes = body.bytes();
    for (int i = 0; i < count; i++) {
      int value = picks.row(i) == GAP ? 0 : values[picks.row(i)];
      switch (kind) {
        case BOOLEAN -> bytes[start + (i >>> 3)] |= (byte) ((value == 0 ? 0 : 1) << (i & 7));
        case BYTE -> bytes[start + i] = (byte) value;
        case SHORT -> LittleEndian.putShort(bytes, start + i * Short.BYTES, (short) value);
        case INT, FLOAT -> LittleEndian.putInt(bytes, start + i * Integer.BYTES, value);
      }
    }
    endBuffer(start);
  }

  private void writeLongs(LongColumn column, RowSelection picks) {
    int width = column.isDecimal() ? DECIMAL_BYTES : Long.BYTES;
    int start = body.extend((long) picks.count() * width);
    for (int i = 0; i < picks.count(); i++) {
      long value = valueAt(column.values(), picks.row(i));
      LittleEndian.putLong(body.bytes(), start + i * width, value);
      if (width == DECIMAL_BYTES) {
        LittleEndian.putLong(body.bytes(), start + i * width + Long.BYTES, value >> 63);
      }
    }
    endBuffer(start);
  }

  private void writeWideDecimals(WideDecimalColumn column, RowSelection picks) {
    int start = body.extend((long) picks.count() * DECIMAL_BYTES);
    for (int i = 0; i < picks.count(); i++) {
      int at = start + i * DECIMAL_BYTES;
      LittleEndian.putLong(body.bytes(), at, valueAt(column.low(), picks.row(i)));
      LittleEndian.putLong(body.bytes(), at + Long.BYTES, valueAt(column.high(), picks.row(i)));
    }
    endBuffer(start);
  }

  private void writeBytes(BytesColumn column, RowSelection picks) {
    ByteEntries entries = column.entries();
    int offsets = body.length();
    int end = 0;
    body.putInt(end);
    for (int i = 0; i < picks.count(); i++) {
      end += entries.length(entryAt(column, picks.row(i)));
      body.putInt(end);
    }
    endBuffer(offsets);
    int data = body.length();
    for (int i = 0; i < picks.count(); i++) {
      int entry = entryAt(column, picks.row(i));
      body.put(entries.bytes(), entries.offsets()[entry], entries.length(entry));
    }
    endBuffer(data);
  }

  /** Only gaps lie between the picked rows, so their elements are one range. */
  private void writeRepeated(RepeatedColumn column, RowSelection picks) {
    int[] offsets = column.offsets();
    int start = body.length();
    int elements = 0;
    int end = 0;
    body.putInt(elements);
    for (int i = 0; i < picks.count(); i++) {
      int row = picks.row(i);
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

  private void writeParts(CompositeColumn column, RowSelection picks) {
    RowSelection inParts =
        column.nulls() == null
            ? picks
            : RowSelection.of(
                picks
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
