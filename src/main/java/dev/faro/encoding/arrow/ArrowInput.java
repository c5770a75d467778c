package dev.faro.encoding.arrow;

import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.column.Table;
import dev.faro.encoding.common.PayloadReader;
import dev.faro.frame.ByteSink;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.Payload;
import dev.faro.shaded.arrow.flatbuf.Message;
import dev.faro.shaded.arrow.flatbuf.MessageHeader;
import dev.faro.shaded.arrow.flatbuf.RecordBatch;
import dev.faro.shaded.arrow.vector.ipc.message.MessageSerializer;
import dev.faro.shaded.arrow.vector.types.pojo.Schema;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the Arrow IPC messages that a native engine pushes, and validates them against the
 * shuffle's schema. It is not thread-safe.
 */
public final class ArrowInput {
  private static final int PREFIX_BYTES = 2 * Integer.BYTES;
  private static final int LIMIT = Payload.MAX_BYTES;

  private final Schema expected;
  private final PayloadReader reader = ArrowReader.withLimit(LIMIT);
  private final ByteSink batch = new ByteSink();

  public ArrowInput(StructType schema) {
    expected = ArrowSchemas.of(schema);
  }

  /**
   * Consumes messages up to the next record batch that has rows, and replaces the table's rows with
   * that batch's.
   *
   * @return a copy of that batch's message, which is valid until the next call, or null if there is
   *     none
   */
  public @Nullable ByteBuffer nextBatch(ByteBuffer messages, Table table)
      throws CorruptFrameException {
    table.clear();
    try {
      while (table.rows() == 0 && messages.hasRemaining()) {
        readMessage(messages.order(ByteOrder.LITTLE_ENDIAN), table);
      }
    } catch (RuntimeException e) {
      // Flatbuffers for Java has no verifier, so bad metadata fails in many ways.
      throw new CorruptFrameException("the Arrow metadata is malformed", e);
    }
    return table.rows() == 0 ? null : ByteBuffer.wrap(batch.bytes(), 0, batch.length());
  }

  private void readMessage(ByteBuffer in, Table table) throws CorruptFrameException {
    int start = in.position();
    require(
        in.remaining() >= PREFIX_BYTES && in.getInt() == ArrowMessage.CONTINUATION,
        "they do not start an Arrow IPC message");
    int metadataBytes = in.getInt();
    if (metadataBytes == 0) {
      return;
    }
    Message message = Message.getRootAsMessage(take(in, metadataBytes));
    take(in, message.bodyLength());
    if (message.headerType() == MessageHeader.Schema) {
      ArrowSchemas.requireSameLayout(expected, MessageSerializer.deserializeSchema(message));
      return;
    }
    RecordBatch header = new RecordBatch();
    require(
        message.headerType() == MessageHeader.RecordBatch && message.header(header) != null,
        "a message is neither a schema nor a record batch; decode dictionaries first");
    require(header.length() >= 0 && header.length() <= LIMIT, "a row count is out of range");
    int length = in.position() - start;
    require(length <= LIMIT, "a record batch is larger than a frame can be");
    batch.clear();
    batch.extend(length);
    in.get(start, batch.bytes(), 0, length);
    int rows = (int) header.length();
    ByteSource noText = new ByteSource(batch.bytes(), 0, 0);
    reader.read(new ByteSource(batch.bytes(), 0, length), noText, rows, table);
    table.addRows(rows);
  }

  private static ByteBuffer take(ByteBuffer in, long count) throws CorruptFrameException {
    require(count >= 0 && count <= in.remaining(), "a message is cut short");
    require(count % Long.BYTES == 0, "a message is not padded to 8 bytes");
    ByteBuffer part = in.slice(in.position(), (int) count);
    in.position(in.position() + (int) count);
    return part;
  }
}
