package dev.faro.encoding.arrow;

import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.CompositeColumn;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.NullColumn;
import dev.faro.column.RepeatedColumn;
import dev.faro.column.StructColumn;
import dev.faro.column.Table;
import dev.faro.column.WideDecimalColumn;
import dev.faro.encoding.common.Bitmaps;
import dev.faro.encoding.common.PayloadReader;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.LittleEndian;
import java.util.Iterator;
import java.util.stream.IntStream;

/**
 * Decodes one Arrow IPC record batch message into Faro's columns, and checks the bounds of every
 * buffer before using it.
 */
public final class ArrowReader {
  private static final int DECIMAL_BYTES = 16;

  private final int limit;
  private final byte[] bytes;
  private final int bodyStart;
  private final long bodyBytes;
  private final Iterator<ArrowMessage.Node> nodes;
  private final Iterator<ArrowMessage.Span> buffers;

  private ArrowReader(ArrowMessage message, ByteSource in, int limit) throws CorruptFrameException {
    this.limit = limit;
    this.bytes = in.bytes();
    this.bodyBytes = message.bodyBytes();
    this.bodyStart = in.take(bodyBytes);
    this.nodes = message.nodes().iterator();
    this.buffers = message.buffers().iterator();
  }

  public static PayloadReader withLimit(int limit) {
    return (ByteSource in, ByteSource text, int rows, Table table) -> {
      ArrowMessage message = ArrowMessage.read(in);
      require(message.rows() == rows, "the Arrow batch and its frame differ in their row counts");
      ArrowReader reader = new ArrowReader(message, in, limit);
      for (Column column : table.columns()) {
        reader.read(column, RowSelection.range(0, rows));
      }
      require(
          !reader.nodes.hasNext() && !reader.buffers.hasNext(),
          "the Arrow batch has more columns than the schema");
      require(in.remaining() == 0 && text.remaining() == 0, "bytes follow the Arrow batch");
    };
  }

  /** Appends the selected rows of the next Arrow column. */
  private void read(Column column, RowSelection selection) throws CorruptFrameException {
    boolean hasNulls = nextNode(selection.end()).nulls() != 0;
    if (column instanceof NullColumn untyped) {
      untyped.appendNulls(selection.count());
      return;
    }
    int validity = nextBuffer(hasNulls ? Bitmaps.bytesFor(selection.end()) : 0);
    int first = column.size();
    if (column instanceof IntColumn ints) {
      readInts(ints, selection);
    } else if (column instanceof LongColumn longs) {
      readLongs(longs, selection);
    } else if (column instanceof WideDecimalColumn decimals) {
      readWideDecimals(decimals, selection);
    } else if (column instanceof BytesColumn text) {
      readBytes(text, selection);
    } else if (column instanceof RepeatedColumn repeated) {
      readRepeated(repeated, selection);
    } else {
      RowSelection inParts =
          hasNulls && column instanceof StructColumn
              ? selection.where(row -> Bitmaps.get(bytes, validity, row))
              : selection;
      for (Column part : ((CompositeColumn) column).parts()) {
        read(part, inParts);
      }
      column.extend(selection.count());
    }
    for (int i = 0; hasNulls && i < selection.count(); i++) {
      if (!Bitmaps.get(bytes, validity, selection.row(i))) {
        column.setNull(first + i);
      }
    }
  }

  private void readInts(IntColumn column, RowSelection selection) throws CorruptFrameException {
    IntColumn.Kind kind = column.kind();
    long end = selection.end();
    int start =
        nextBuffer(kind == IntColumn.Kind.BOOLEAN ? Bitmaps.bytesFor(end) : end * kind.bytes());
    int first = column.extend(selection.count());
    int[] values = column.values();
    for (int i = 0; i < selection.count(); i++) {
      int row = selection.row(i);
      values[first + i] =
          switch (kind) {
            case BOOLEAN -> Bitmaps.get(bytes, start, row) ? 1 : 0;
            case BYTE -> bytes[start + row];
            case SHORT -> LittleEndian.getShort(bytes, start + row * Short.BYTES);
            case INT, FLOAT -> LittleEndian.getInt(bytes, start + row * Integer.BYTES);
          };
    }
  }

  private void readLongs(LongColumn column, RowSelection selection) throws CorruptFrameException {
    int width = column.isDecimal() ? DECIMAL_BYTES : Long.BYTES;
    int start = nextBuffer(selection.end() * width);
    int first = column.extend(selection.count());
    long[] values = column.values();
    for (int i = 0; i < selection.count(); i++) {
      values[first + i] = LittleEndian.getLong(bytes, start + selection.row(i) * width);
    }
  }

  private void readWideDecimals(WideDecimalColumn column, RowSelection selection)
      throws CorruptFrameException {
    int start = nextBuffer(selection.end() * DECIMAL_BYTES);
    int first = column.extendWithParts(selection.count());
    for (int i = 0; i < selection.count(); i++) {
      int at = start + selection.row(i) * DECIMAL_BYTES;
      column.low()[first + i] = LittleEndian.getLong(bytes, at);
      column.high()[first + i] = LittleEndian.getLong(bytes, at + Long.BYTES);
    }
  }

  private void readBytes(BytesColumn column, RowSelection selection) throws CorruptFrameException {
    int[] offsets = nextOffsets(selection);
    int span = offsets.length - 1;
    int start = offsets[0];
    int total = offsets[span] - start;
    int data = nextBuffer(offsets[span]);
    for (int i = 0; i < span; i++) {
      offsets[i] = offsets[i + 1] - offsets[i];
    }
    int shift =
        column.entries().addAll(offsets, span, bytes, data + start, total) - selection.start();
    int first = column.extend(selection.count());
    for (int i = 0; i < selection.count(); i++) {
      column.ids()[first + i] = selection.row(i) + shift;
    }
  }

  private void readRepeated(RepeatedColumn column, RowSelection selection)
      throws CorruptFrameException {
    int[] offsets = nextOffsets(selection);
    int from = selection.start();
    int first = column.extend(selection.count());
    int[] own = column.offsets();
    for (int i = 0; i < selection.count(); i++) {
      int at = selection.row(i) - from;
      own[first + i + 1] = own[first + i] + offsets[at + 1] - offsets[at];
    }
    int end = offsets[offsets.length - 1];
    if (column.isMap()) {
      require(nextNode(end).nulls() == 0, "an Arrow map has a null entry");
      nextBuffer(0);
    }
    // Usually the elements are one range. An array inside a null struct may have elements too,
    // which must be skipped.
    RowSelection elements =
        own[first + selection.count()] - own[first] == end - offsets[0]
            ? RowSelection.range(offsets[0], end - offsets[0])
            : RowSelection.of(
                selection
                    .rows()
                    .flatMap(row -> IntStream.range(offsets[row - from], offsets[row - from + 1])));
    for (Column child : column.children()) {
      read(child, elements);
    }
  }

  /**
   * Reads the next offsets buffer, from the start of the first selected row to the end of the last.
   */
  private int[] nextOffsets(RowSelection selection) throws CorruptFrameException {
    if (selection.count() == 0) {
      // Writers may leave out the one offset of an empty column.
      nextBuffer(0);
      return new int[1];
    }
    int start = nextBuffer((selection.end() + 1) * Integer.BYTES);
    int from = selection.start();
    int[] offsets = new int[(int) selection.end() - from + 1];
    int previous = 0;
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = LittleEndian.getInt(bytes, start + (from + i) * Integer.BYTES);
      require(offsets[i] >= previous && offsets[i] <= limit, "Arrow offsets are out of order");
      previous = offsets[i];
    }
    return offsets;
  }

  private ArrowMessage.Node nextNode(long rows) throws CorruptFrameException {
    require(nodes.hasNext(), "the Arrow batch has fewer columns than the schema");
    ArrowMessage.Node node = nodes.next();
    require(node.rows() >= rows, "an Arrow column is cut short");
    return node;
  }

  /**
   * Returns where the next buffer starts, after checking that it has at least {@code needed} bytes.
   */
  private int nextBuffer(long needed) throws CorruptFrameException {
    require(buffers.hasNext(), "the Arrow batch has fewer buffers than the schema needs");
    ArrowMessage.Span span = buffers.next();
    require(
        span.offset() >= 0 && span.length() >= needed && span.length() <= bodyBytes - span.offset(),
        "an Arrow buffer is too short or lies outside the body");
    return bodyStart + (int) span.offset();
  }
}
