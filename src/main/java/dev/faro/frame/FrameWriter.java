package dev.faro.frame;

import dev.faro.config.Codec;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns encoded rows into a frame, the unit in which map output is stored: it compresses them,
 * encrypts them if it has a key, and adds a header and checksums. It is not thread-safe.
 */
public final class FrameWriter implements AutoCloseable {
  private final CodecChoice codecs;
  private final Compressor compressor;
  private final @Nullable Seal seal;
  private final ByteSink envelope = new ByteSink();
  private final ByteSink frame = new ByteSink();

  public FrameWriter(Compression compression, @Nullable SealKey key) {
    this.seal = key == null ? null : new Seal(key);
    this.compressor = new Compressor(compression.zstdLevel());
    this.codecs = new CodecChoice(compression.codec(), compressor);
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
    Codec codec = codecs.of(payload, frame);
    // The envelope holds the stored lengths, so it is written last, just before the payload.
    frame.clear();
    frame.extend(Envelope.MAX_BYTES);
    Envelope.Section numbers = compressor.store(codec, payload.numbers(), frame);
    Envelope.Section text = compressor.store(codec, payload.text(), frame);
    payload.numbers().clear();
    payload.text().clear();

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

  /** Clears a payload, and returns its compressed size under the codec of the latest frame. */
  public int measure(Payload payload) {
    frame.clear();
    for (ByteSink section : List.of(payload.numbers(), payload.text())) {
      compressor.store(codecs.current(), section, frame);
      section.clear();
    }
    return frame.length();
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
