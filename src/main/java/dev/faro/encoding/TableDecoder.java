package dev.faro.encoding;

import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.column.Table;
import dev.faro.encoding.arrow.ArrowReader;
import dev.faro.encoding.common.PayloadReader;
import dev.faro.encoding.packed.PackedReader;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.Frame;
import dev.faro.frame.PayloadKind;
import java.nio.ByteBuffer;

/**
 * Decodes fetched or spilled frames, and appends their rows to a batch of columns. Not thread-safe.
 */
public final class TableDecoder {
  private final PayloadReader packed;
  private final PayloadReader arrow;

  /** A decoder that refuses a column of more values than this. */
  public TableDecoder(int limit) {
    this.packed = new PackedReader(limit);
    this.arrow = ArrowReader.withLimit(limit);
  }

  /** After an error the table must not be read. */
  public void decode(Frame frame, Table table) throws CorruptFrameException {
    int rows = frame.header().rows();
    if (rows > 0) {
      require(frame.kind() != PayloadKind.OPAQUE, "a frame does not hold columns");
      PayloadReader reader = frame.kind() == PayloadKind.ARROW ? arrow : packed;
      reader.read(frame.numbers(), frame.text(), rows, table);
      table.addRows(rows);
    }
  }

  /** An {@code arrow} frame's record batch, undecoded, and valid for as long as the frame. */
  public static ByteBuffer arrowMessage(Frame frame) throws CorruptFrameException {
    require(frame.kind() == PayloadKind.ARROW, "a frame is not in its shuffle's encoding");
    ByteSource message = frame.numbers();
    return ByteBuffer.wrap(message.bytes(), message.position(), message.remaining());
  }
}
