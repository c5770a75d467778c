package dev.faro.frame;

import dev.faro.column.RowView;
import dev.faro.column.Table;
import dev.faro.testing.RandomData;
import dev.faro.testing.Tables;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Decodes arbitrary bytes as a frame with correct checksums, which random damage would never get
 * past. Only {@link CorruptFrameException} may result, and accepted rows must be readable.
 *
 * <p>An input is a byte each for the schema and the format; two bytes each for the row count, the
 * stored length of the text, and what compression saved on either section; then the payload.
 */
public final class FuzzTarget {
  private static final int PREFIX_BYTES = 10;

  /** Small, so that a count which lies cannot use up the heap or the run's time. */
  private static final int LIMIT = 1 << 13;

  /** Two blocks of packed integers. */
  private static final int ROW_MASK = 2047;

  private static final List<StructType> SCHEMAS =
      List.of(
          SampleRows.SCHEMA,
          StructType.fromDDL("a string"),
          StructType.fromDDL("a long, b boolean, c decimal(38,2), d binary"),
          StructType.fromDDL("a array<array<string>>"),
          StructType.fromDDL("a map<string,struct<b:smallint,c:array<decimal(20,0)>>>"),
          new StructType()
              .add("a", "array<void>")
              .add("b", new ArrayType(new StructType(), true))
              .add("c", new ArrayType(DataTypes.CalendarIntervalType, true)));

  private FuzzTarget() {}

  /** Jazzer calls this. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    // Bare, the same bytes try the parser of the envelope.
    decodes(SampleRows.SCHEMA, input);
    accepts(input);
  }

  static boolean accepts(byte[] input) throws IOException {
    return input.length >= PREFIX_BYTES
        && decodes(SCHEMAS.get(Byte.toUnsignedInt(input[0]) % SCHEMAS.size()), wrap(input));
  }

  /** Inputs that stand for valid frames of every schema and format. */
  public static List<byte[]> validInputs() throws CorruptFrameException {
    List<byte[]> inputs = new ArrayList<>();
    for (int schema = 0; schema < SCHEMAS.size(); schema++) {
      StructType type = SCHEMAS.get(schema);
      RandomData data = new RandomData(schema);
      for (int format = 0; format < Frames.FORMATS.size(); format++) {
        for (int rows : new int[] {3, 14}) {
          Table table = Tables.of(type, Tables.project(type, data.rows(type, rows)));
          inputs.add(unwrap(schema, format, Frames.encode(Frames.FORMATS.get(format), table)));
        }
        for (int run : new int[] {1, 12}) {
          Table table = Tables.of(type, repeat(Tables.project(type, data.rows(type, 4)), run));
          inputs.add(unwrap(schema, format, Frames.encode(Frames.FORMATS.get(format), table)));
        }
      }
    }
    return inputs;
  }

  /** Enough rows for dictionaries of numbers, or for runs. */
  private static List<UnsafeRow> repeat(List<UnsafeRow> rows, int run) {
    return IntStream.range(0, 48).mapToObj(i -> rows.get(i / run % rows.size())).toList();
  }

  private static boolean decodes(StructType schema, byte[] frame) throws IOException {
    Table table = Tables.empty(schema);
    try {
      // Twice, since a frame that lands behind other rows has its offsets shifted.
      Frames.decode(new ByteArrayInputStream(ArrayUtils.addAll(frame, frame)), table, LIMIT);
    } catch (CorruptFrameException refused) {
      return false;
    }
    RowView view = new RowView(schema.size());
    for (int row = 0; row < table.rows(); row++) {
      view.get(table, row);
    }
    return true;
  }

  private static byte[] wrap(byte[] input) {
    ByteBuffer in = ByteBuffer.wrap(input).position(1);
    Frames.Format format = Frames.FORMATS.get(Byte.toUnsignedInt(in.get()) % Frames.FORMATS.size());
    FrameHeader header = new FrameHeader(0, 0, 0, 0, true, in.getChar() & ROW_MASK);
    int payload = input.length - PREFIX_BYTES;
    int text = Math.min(in.getChar(), payload);
    int numbers = payload - text;
    ByteSink out = new ByteSink();
    new Envelope(
            header,
            PayloadKind.valueOf(format.encoding().name()),
            format.codec(),
            false,
            new Envelope.Section(numbers + in.getChar(), numbers),
            new Envelope.Section(text + in.getChar(), text))
        .write(out);
    out.put(input, PREFIX_BYTES, payload);
    out.putInt(Envelope.checksum(out.bytes(), 0, out.length()));
    return Arrays.copyOf(out.bytes(), out.length());
  }

  private static byte[] unwrap(int schema, int format, byte[] frame) throws CorruptFrameException {
    Envelope envelope = Frames.envelope(frame);
    byte[] payload = Frames.payload(frame);
    return ByteBuffer.allocate(PREFIX_BYTES + payload.length)
        .put((byte) schema)
        .put((byte) format)
        .putChar((char) envelope.header().rows())
        .putChar((char) envelope.text().storedBytes())
        .putChar((char) (envelope.numbers().rawBytes() - envelope.numbers().storedBytes()))
        .putChar((char) (envelope.text().rawBytes() - envelope.text().storedBytes()))
        .put(payload)
        .array();
  }
}
