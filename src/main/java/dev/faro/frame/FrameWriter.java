package dev.faro.frame;

import dev.faro.config.Codec;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Turns encoded rows into a frame, the unit in which map output is stored: it compresses them,
 * encrypts them if it has a key, and adds a header and checksums. It is not thread-safe.
 */
public final class FrameWriter implements AutoCloseable {
  private final Codec codec;
  private final Compressor compressor;
  private final SectionWriter numbersWriter;
  private final SectionWriter textWriter;
  private final @Nullable Seal seal;
  private final ByteSink envelope = new ByteSink();
  private final ByteSink frame = new ByteSink();

  public FrameWriter(Compression compression, @Nullable SealKey key) {
    this.seal = key == null ? null : new Seal(key);
    this.compressor = new Compressor(compression.zstdLevel());
    this.codec = compression.codec();
    this.numbersWriter = new SectionWriter(codec, compressor);
    this.textWriter = new SectionWriter(codec, compressor);
  }

  /**
   * Builds a frame from the payload, and clears the payload. The frame is backed by an array, and
   * is valid until the next call.
   */
  public ByteBuffer write(FrameHeader header, Payload payload) {
    long rawBytes = (long) payload.numbers().length() + payload.text().length();
    if (rawBytes > Payload.MAX_BYTES) {
      throw new IllegalStateException(
          "A row encodes to %d bytes, and a frame holds at most %d. Split the row, or set spark.faro.enabled=false for this query."
              .formatted(rawBytes, Payload.MAX_BYTES));
    }
    // The envelope holds the stored lengths, so it is written last, just before the payload.
    frame.clear();
    frame.extend(Envelope.MAX_BYTES);
    Envelope.Section numbers = numbersWriter.store(payload.numbers(), frame);
    Envelope.Section text = textWriter.store(payload.text(), frame);

    envelope.clear();
    new Envelope(header, payload.kind(), codec, seal != null, numbers, text).write(envelope);
    int start = Envelope.MAX_BYTES - envelope.length();
    System.arraycopy(envelope.bytes(), 0, frame.bytes(), start, envelope.length());
    if (seal != null) {
      seal.apply(frame, start, Envelope.MAX_BYTES);
    }
    frame.putInt(Envelope.checksum(frame.bytes(), start, frame.length() - start));
    return ByteBuffer.wrap(frame.bytes(), start, frame.length() - start);
  }

  /** Clears a payload of one column, and returns its size under that column's latest codecs. */
  public int measure(int column, Payload payload) {
    frame.clear();
    return numbersWriter.measure(column, payload.numbers(), frame)
        + textWriter.measure(column, payload.text(), frame);
  }

  /** Returns the heap that the frame buffer holds. */
  public long allocatedBytes() {
    return frame.bytes().length;
  }

  @Override
  public void close() {
    compressor.close();
  }
}
