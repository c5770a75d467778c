package dev.faro.frame;

/**
 * Holds the encoded rows of one reduce partition before they are compressed into a frame of map
 * output. Text and all other data are in two sections, which are compressed separately. The caller
 * fills them, and {@link FrameWriter#write} clears them.
 */
public record Payload(PayloadKind kind, ByteSink numbers, ByteSink text) {
  /** This limits the bytes in a payload, and the values in one of its columns. */
  public static final int MAX_BYTES = 3 << 29;

  public Payload(PayloadKind kind) {
    this(kind, new ByteSink(), new ByteSink());
  }

  /** Returns the heap that the two sections hold. */
  public long allocatedBytes() {
    return (long) numbers.bytes().length + text.bytes().length;
  }
}
