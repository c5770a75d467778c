package dev.faro.frame;

import static dev.faro.frame.CorruptFrameException.require;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads frames (the pieces in which map output is stored) from a stream, verifies their checksums
 * and decrypts them. It is not thread-safe.
 */
public final class FrameReader implements AutoCloseable {
  private final int limit;
  private final StreamWindow window = new StreamWindow();
  private final Decompressor decompressor = new Decompressor();
  private final @Nullable Seal seal;
  private @Nullable StreamWindow rereadWindow;
  private int lastFrameBytes;

  /**
   * Creates a reader that rejects a payload of more than {@code limit} bytes. With a key, it
   * accepts only frames that were encrypted with that key.
   */
  public FrameReader(int limit, @Nullable SealKey key) {
    this.limit = limit;
    this.seal = key == null ? null : new Seal(key);
  }

  /**
   * Reads the next frame, or returns null at the end of the stream. This reads ahead, so one stream
   * must be read to its end before the next.
   *
   * @throws CorruptFrameException if the frame is damaged or the stream ends within it
   */
  public @Nullable Frame next(InputStream in) throws IOException {
    return read(window, in);
  }

  /**
   * Returns the stored bytes of the frame that {@link #next} has just read, still encrypted if they
   * were. They are valid until another frame is read.
   */
  public ByteSource lastAsStored() {
    return window.skipped(lastFrameBytes);
  }

  /**
   * Reads a copy of {@link #lastAsStored}, without disturbing the stream that {@link #next} reads.
   */
  public Frame reread(InputStream copy) throws IOException {
    if (rereadWindow == null) {
      rereadWindow = new StreamWindow();
    }
    Frame frame = read(rereadWindow, copy);
    if (frame == null) {
      throw new CorruptFrameException("the data ends before a frame");
    }
    return frame;
  }

  private @Nullable Frame read(StreamWindow from, InputStream in) throws IOException {
    ByteSource ahead = from.peek(in, Envelope.MAX_BYTES);
    if (ahead.remaining() == 0) {
      return null;
    }
    int envelopeStart = ahead.position();
    Envelope envelope = Envelope.read(ahead, limit);
    int envelopeBytes = ahead.position() - envelopeStart;
    require(
        envelope.sealed() == (seal != null),
        seal == null ? "a frame is sealed, and its shuffle is not" : "a frame is not sealed");
    int payloadBytes = (int) envelope.payloadBytes();
    int checked = envelopeBytes + payloadBytes + (seal == null ? 0 : Seal.BYTES);
    int length = checked + Envelope.CHECKSUM_BYTES;

    ByteSource frame = from.peek(in, length);
    require(frame.remaining() == length, "the data ends in the middle of a frame");
    int start = frame.take(checked);
    require(
        frame.getInt() == Envelope.checksum(frame.bytes(), start, checked),
        "a frame does not match its checksum");
    from.skip(length);
    lastFrameBytes = length;
    require(
        envelope.header().rows() > 0 || payloadBytes == 0 || envelope.isFragment(),
        "a frame with no rows has a payload");
    ByteSource payload =
        seal == null
            ? new ByteSource(frame.bytes(), start + envelopeBytes, payloadBytes)
            : seal.open(frame.bytes(), start, start + envelopeBytes, payloadBytes);
    return new Frame(envelope, payload, decompressor);
  }

  /** Discards the prefetched bytes of a stream that will not be read to its end. */
  public void skipReadAhead() {
    window.skipAll();
  }

  /** Drops the buffers that a very large frame needed. It ends {@link #lastAsStored}. */
  public void trim() {
    window.trim();
    if (rereadWindow != null) {
      rereadWindow.trim();
    }
  }

  /** Returns the heap that the reader's buffers hold. */
  public long allocatedBytes() {
    return window.capacity()
        + (rereadWindow == null ? 0L : rereadWindow.capacity())
        + decompressor.allocatedBytes()
        + (seal == null ? 0 : seal.allocatedBytes());
  }

  @Override
  public void close() {
    decompressor.close();
  }
}
