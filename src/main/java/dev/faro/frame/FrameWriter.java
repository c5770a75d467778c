package dev.faro.frame;

import dev.faro.column.Table;
import dev.faro.config.Encoding;
import dev.faro.encoding.arrow.ArrowWriter;
import dev.faro.encoding.common.PayloadWriter;
import dev.faro.encoding.packed.PackedWriter;
import java.nio.ByteBuffer;

/** Turns runs of a table's rows into frames. Not thread-safe. */
public final class FrameWriter implements AutoCloseable {
  private final FrameFormat format;
  private final Compressor compressor;
  private final PayloadWriter payload;
  private final ByteSink numbers = new ByteSink();
  private final ByteSink text = new ByteSink();
  private final ByteSink envelope = new ByteSink();
  private final ByteSink frame = new ByteSink();

  public FrameWriter(FrameFormat format) {
    this.format = format;
    this.payload =
        format.encoding() == Encoding.ARROW
            ? new ArrowWriter(numbers)
            : new PackedWriter(numbers, text);
    this.compressor = new Compressor(format);
  }

  /**
   * Encodes {@code header.rows()} rows, starting at {@code from}. The result is backed by an array,
   * and is valid until the next call.
   */
  public ByteBuffer encode(FrameHeader header, Table table, int from) {
    if (header.rows() > 0) {
      payload.write(table, from, from + header.rows());
    }
    return seal(header);
  }

  /** As {@link #encode}, for rows that are already in the {@code arrow} encoding. */
  public ByteBuffer wrap(FrameHeader header, ByteBuffer message) {
    numbers.put(message.array(), message.arrayOffset() + message.position(), message.remaining());
    return seal(header);
  }

  private ByteBuffer seal(FrameHeader header) {
    long rawBytes = (long) numbers.length() + text.length();
    if (rawBytes > FrameFormat.MAX_SECTION_BYTES) {
      throw new IllegalStateException(
          "A row encodes to %d bytes, and a frame holds at most %d. Split the row, or set spark.faro.enabled=false for this query."
              .formatted(rawBytes, FrameFormat.MAX_SECTION_BYTES));
    }
    // The envelope holds the stored lengths, so it is written last, just before the payload.
    frame.clear();
    frame.extend(Envelope.MAX_BYTES);
    Envelope.Section storedNumbers = compressor.store(numbers, frame);
    Envelope.Section storedText = compressor.store(text, frame);
    numbers.clear();
    text.clear();
    envelope.clear();
    new Envelope(header, format.encoding(), format.codec(), storedNumbers, storedText)
        .write(envelope);
    int start = Envelope.MAX_BYTES - envelope.length();
    System.arraycopy(envelope.bytes(), 0, frame.bytes(), start, envelope.length());
    frame.putInt(Envelope.checksum(frame.bytes(), start, frame.length() - start));
    return ByteBuffer.wrap(frame.bytes(), start, frame.length() - start);
  }

  /** The heap that its buffers hold. */
  public long allocatedBytes() {
    return (long) numbers.bytes().length + text.bytes().length + frame.bytes().length;
  }

  @Override
  public void close() {
    compressor.close();
  }
}
