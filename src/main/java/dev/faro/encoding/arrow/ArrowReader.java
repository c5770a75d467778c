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

/** Reads one Arrow IPC record batch message, and checks every buffer before it is used. */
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

  /** Appends some rows of the next Arrow column. */
  private void read(Column column, RowSelection picks) throws CorruptFrameException {
    boolean hasNulls = nextNode(picks.end()).nulls() != 0;
    if (column instanceof NullColumn untyped) {
      untyped.appendNulls(picks.count());
      return;
    }
    int validity = nextBuffer(hasNulls ? Bitmaps.bytesFor(picks.end()) : 0);
    int first = column.size();
    if (column instanceof IntColumn ints) {
      readInts(ints, picks);
    } else if (column instanceof LongColumn longs) {
      readLongs(longs, picks);
    } else if (column instanceof WideDecimalColumn decimals) {
      readWideDecimals(decimals, picks);
    } else if (column instanceof BytesColumn text) {
      readBytes(text, picks);
    } else if (column instanceof RepeatedColumn repeated) {
      readRepeated(repeated, picks);
    } else {
      RowSelection inParts =
          hasNulls && column instanceof StructColumn
              ? picks.where(row -> Bitmaps.get(bytes, validity, row))
              : picks;
      for (Column part : ((CompositeColumn) column).parts()) {
        read(part, inParts);
      }
      column.extend(picks.count());
    }
    for (int i = 0; hasNulls && i < picks.count(); i++) {
      if (!Bitmaps.get(bytes, validity, picks.row(i))) {
        column.setNull(first + i);
      }
    }
  }

  private void readInts(IntColumn column, RowSelection picks) throws CorruptFrameException {
    IntColumn.Kind kind = column.kind();
    long end = picks.end();
    int start =
        nextBuffer(kind == IntColumn.Kind.BOOLEAN ? Bitmaps.bytesFor(end) : end * kind.bytes());
    int first = column.extend(picks.count());
    int[] values = column.values();
    for (int i = 0; i < picks.count(); i++) {
      int row = picks.row(i);
      values[first + i] =
          switch (kind) {
            case BOOLEAN -> Bitmaps.get(bytes, start, row) ? 1 : 0;
            case BYTE -> bytes[start + row];
            case SHORT -> LittleEndian.getShort(bytes, start + row * Short.BYTES);
            case INT, FLOAT -> LittleEndian.getInt(bytes, start + row * Integer.BYTES);
          };
    }
  }

  private void readLongs(LongColumn column, RowSelection picks) throws CorruptFrameException {
    int width = column.isDecimal() ? DECIMAL_BYTES : Long.BYTES;
    int start = nextBuffer(picks.end() * width);
    int first = column.extend(picks.count());
    long[] values = column.values();
    for (int i = 0; i < picks.count(); i++) {
      values[first + i] = LittleEndian.getLong(bytes, start + picks.row(i) * width);
    }
  }

  private void readWideDecimals(WideDecimalColumn column, RowSelection picks)
      throws CorruptFrameException {
    int start = nextBuffer(picks.end() * DECIMAL_BYTES);
    int first = column.extendWithParts(picks.count());
    for (int i = 0; i < picks.count(); i++) {
      int at = start + picks.row(i) * DECIMAL_BYTES;
      column.low()[first + i] = LittleEndian.getLong(bytes, at);
      column.high()[first + i] = LittleEndian.getLong(bytes, at + Long.BYTES);
    }
  }

  private void readBytes(BytesColumn column, RowSelection picks) throws CorruptFrameException {
    int[] offsets = nextOffsets(picks);
    int span = offsets.length - 1;
    int start = offsets[0];
    int total = offsets[span] - start;
    int data = nextBuffer(offsets[span]);
    for (int i = 0; i < span; i++) {
      offsets[i] = offsets[i + 1] - offsets[i];
    }
    int shift = column.entries().addAll(offsets, span, bytes, data + start, total) - picks.start();
    int first = column.extend(picks.count());
    for (int i = 0; i < picks.count(); i++) {
      column.ids()[first + i] = picks.row(i) + shift;
    }
  }

  private void readRepeated(RepeatedColumn column, RowSelection picks)
      throws CorruptFrameException {
    int[] offsets = nextOffsets(picks);
    int from = picks.start();
    int first = column.extend(picks.count());
    int[] own = column.offsets();
    for (int i = 0; i < picks.count(); i++) {
      int at = picks.row(i) - from;
      own[first + i + 1] = own[first + i] + offsets[at + 1] - offsets[at];
    }
    int end = offsets[offsets.length - 1];
    if (column.isMap()) {
      require(nextNode(end).nulls() == 0, "an Arrow map has a null entry");
      nextBuffer(0);
    }
    // An array under a null struct may own elements, though few writers give it any.
    RowSelection elements =
        own[first + picks.count()] - own[first] == end - offsets[0]
            ? RowSelection.range(offsets[0], end - offsets[0])
            : RowSelection.of(
                picks
                    .rows()
                    .flatMap(row -> IntStream.range(offsets[row - from], offsets[row - from + 1])));
    for (Column child : column.children()) {
      read(child, elements);
    }
  }

  /** The offsets of every row from the first that is picked to the last, and of its end. */
  private int[] nextOffsets(RowSelection picks) throws CorruptFrameException {
    if (picks.count() == 0) {
      // Writers may leave out the one offset of an empty column.
      nextBuffer(0);
      return new int[1];
    }
    int start = nextBuffer((picks.end() + 1) * Integer.BYTES);
    int from = picks.start();
    int[] offsets = new int[(int) picks.end() - from + 1];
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

  /** Returns where the next buffer starts, having checked that it has this many bytes. */
  private int nextBuffer(long needed) throws CorruptFrameException {
    require(buffers.hasNext(), "the Arrow batch has fewer buffers than the schema needs");
    ArrowMessage.Span span = buffers.next();
    require(
        span.offset() >= 0 && span.length() >= needed && span.length() <= bodyBytes - span.offset(),
        "an Arrow buffer is too short or lies outside the body");
    return bodyStart + (int) span.offset();
  }
}
