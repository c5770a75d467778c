package dev.faro.frame;

/**
 * Says how the rows in a frame of map output are encoded: as Faro's packed columns, as an Arrow
 * record batch, or as serialized records.
 */
public enum PayloadKind {
  PACKED(0),
  ARROW(0x02),
  /**
   * These bytes are understood only by the shuffle's own writer and reader, such as its serializer.
   */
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
