package dev.faro.frame;

/**
 * The content of the next frame, in two sections that are compressed apart. Its owner fills it, and
 * {@link FrameWriter#write} empties it.
 */
public record Payload(PayloadKind kind, ByteSink numbers, ByteSink text) {
  /** The most bytes in a payload, and the most values in one of its columns. */
  public static final int MAX_BYTES = 3 << 29;

  public Payload(PayloadKind kind) {
    this(kind, new ByteSink(), new ByteSink());
  }

  /** The heap that it holds. */
  public long allocatedBytes() {
    return (long) numbers.bytes().length + text.bytes().length;
  }
}
