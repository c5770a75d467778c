package dev.faro.frame;

/**
 * A frame is one compressed piece of a shuffle block, and this class gives access to one that has
 * been read and has matched its checksums. It is valid until its reader reads another.
 */
public final class Frame {
  private final Envelope envelope;
  private final ByteSource storedNumbers;
  private final ByteSource storedText;
  private final Decompressor decompressor;

  Frame(Envelope envelope, ByteSource payload, Decompressor decompressor)
      throws CorruptFrameException {
    this.envelope = envelope;
    this.storedNumbers = payload.slice(envelope.numbers().storedBytes());
    this.storedText = payload.slice(envelope.text().storedBytes());
    this.decompressor = decompressor;
  }

  public FrameHeader header() {
    return envelope.header();
  }

  public PayloadKind kind() {
    return envelope.kind();
  }

  /**
   * Whether this frame holds the start or the middle of a large serialized record, whose bytes
   * continue in the next frame of the same block.
   */
  public boolean isFragment() {
    return envelope.isFragment();
  }

  /** Decompresses the section that holds everything but text. Call this only once. */
  public ByteSource numbers() throws CorruptFrameException {
    return decompressor.numbers(envelope, storedNumbers);
  }

  /** Decompresses the section that holds the bytes of strings and binaries. Call this only once. */
  public ByteSource text() throws CorruptFrameException {
    return decompressor.text(envelope, storedText);
  }
}
