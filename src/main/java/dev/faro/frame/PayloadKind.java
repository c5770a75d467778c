package dev.faro.frame;

/** What a payload holds. The envelope only passes this on. */
public enum PayloadKind {
  PACKED(0),
  ARROW(0x02),
  /** Bytes that only the shuffle's own two ends understand. */
  OPAQUE(0x40);

  static final int FLAGS = 0x42;

  final int flags;

  PayloadKind(int flags) {
    this.flags = flags;
  }

  static PayloadKind inFlags(int flags) throws CorruptFrameException {
    for (PayloadKind kind : values()) {
      if (kind.flags == (flags & FLAGS)) {
        return kind;
      }
    }
    throw new CorruptFrameException("the frame has an unknown kind of payload");
  }
}
