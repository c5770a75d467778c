package dev.faro.encoding;

import dev.faro.column.Table;
import dev.faro.config.Encoding;
import dev.faro.encoding.arrow.ArrowWriter;
import dev.faro.encoding.common.PayloadWriter;
import dev.faro.encoding.packed.PackedWriter;
import dev.faro.frame.Payload;
import dev.faro.frame.PayloadKind;
import java.nio.ByteBuffer;

/**
 * Encodes ranges of rows from a batch of columns as the payloads of frames, each valid until the
 * next. Not thread-safe.
 */
public final class TableEncoder {
  private final Payload payload;
  private final PayloadWriter writer;

  public TableEncoder(Encoding encoding) {
    boolean arrow = encoding == Encoding.ARROW;
    this.payload = new Payload(arrow ? PayloadKind.ARROW : PayloadKind.PACKED);
    this.writer =
        arrow
            ? new ArrowWriter(payload.numbers())
            : new PackedWriter(payload.numbers(), payload.text());
  }

  public Payload encode(Table table, int from, int rows) {
    if (rows > 0) {
      writer.write(table, from, from + rows);
    }
    return payload;
  }

  /** For rows that are already in the {@code arrow} encoding, as this encoder's are. */
  public Payload wrap(ByteBuffer message) {
    payload
        .numbers()
        .put(message.array(), message.arrayOffset() + message.position(), message.remaining());
    return payload;
  }

  /** The heap that it holds. */
  public long allocatedBytes() {
    return payload.allocatedBytes();
  }
}
