package dev.faro.frame;

import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.column.Table;
import dev.faro.config.Encoding;
import dev.faro.encoding.arrow.ArrowReader;
import dev.faro.encoding.common.PayloadReader;
import dev.faro.encoding.packed.PackedReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads frames from streams, verifies them and appends their rows to tables. Not thread-safe. */
public final class FrameReader implements AutoCloseable {
  private final int limit;
  private final StreamWindow window = new StreamWindow();
  private final Decompressor decompressor = new Decompressor();
  private final ByteSink numbers = new ByteSink();
  private final ByteSink text = new ByteSink();
  private final PayloadReader packed;
  private final PayloadReader arrow;

  /** A frame that matched its checksums. It is valid until the decoder reads another. */
  public static final class Frame {
    private final Envelope envelope;
    private final ByteSource payload;

    private Frame(Envelope envelope, ByteSource payload) {
      this.envelope = envelope;
      this.payload = payload;
    }

    public FrameHeader header() {
      return envelope.header();
    }
  }

  public FrameReader() {
    this(FrameFormat.MAX_SECTION_BYTES);
  }

  /** A decoder that refuses a section of more bytes, or a column of more values, than this. */
  FrameReader(int limit) {
    this.limit = limit;
    this.packed = new PackedReader(limit);
    this.arrow = ArrowReader.withLimit(limit);
  }

  /**
   * Reads the next frame, or returns null at the end of the stream. The decoder reads ahead, so one
   * stream must be read to its end before the next.
   *
   * @throws CorruptFrameException if the frame is damaged or the stream ends within it
   */
  public @Nullable Frame next(InputStream in) throws IOException {
    ByteSource ahead = window.peek(in, Envelope.MAX_BYTES);
    if (ahead.remaining() == 0) {
      return null;
    }
    int envelopeStart = ahead.position();
    Envelope envelope = Envelope.read(ahead, limit);
    int envelopeBytes = ahead.position() - envelopeStart;
    int checked = envelopeBytes + (int) envelope.payloadBytes();
    int length = checked + Envelope.CHECKSUM_BYTES;

    ByteSource frame = window.peek(in, length);
    require(frame.remaining() == length, "the data ends in the middle of a frame");
    int start = frame.take(checked);
    require(
        frame.getInt() == Envelope.checksum(frame.bytes(), start, checked),
        "a frame does not match its checksum");
    window.skip(length);
    return new Frame(
        envelope, new ByteSource(frame.bytes(), start + envelopeBytes, checked - envelopeBytes));
  }

  /** Appends a frame's rows. After an error the table must not be read. */
  public void decode(Frame frame, Table table) throws CorruptFrameException {
    Envelope envelope = frame.envelope;
    int rows = envelope.header().rows();
    if (rows == 0) {
      require(envelope.payloadBytes() == 0, "a frame with no rows has a payload");
      return;
    }
    PayloadReader reader = envelope.encoding() == Encoding.ARROW ? arrow : packed;
    reader.read(
        decompressor.load(envelope.codec(), envelope.numbers(), frame.payload, numbers),
        decompressor.load(envelope.codec(), envelope.text(), frame.payload, text),
        rows,
        table);
    table.addRows(rows);
    numbers.clear();
    text.clear();
  }

  /**
   * An {@code arrow} frame's record batch, valid until the next frame, or null if it has no rows.
   */
  public @Nullable ByteBuffer arrowMessage(Frame frame) throws CorruptFrameException {
    Envelope envelope = frame.envelope;
    if (envelope.header().rows() == 0) {
      return null;
    }
    require(envelope.encoding() == Encoding.ARROW, "a frame is not in its shuffle's encoding");
    ByteSource message =
        decompressor.load(envelope.codec(), envelope.numbers(), frame.payload, numbers);
    return ByteBuffer.wrap(message.bytes(), message.position(), message.remaining());
  }

  /** Drops what it has read ahead of a stream that will not be read to its end. */
  public void skipReadAhead() {
    window.skipAll();
  }

  /** The heap that its buffers hold. */
  public long allocatedBytes() {
    return (long) window.capacity() + numbers.bytes().length + text.bytes().length;
  }

  @Override
  public void close() {
    decompressor.close();
  }
}
