package dev.faro.frame;

import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.config.Codec;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * Reads and writes the bytes that precede the data in a stored frame: its header, codec and section
 * sizes. They have a short checksum of their own, so that a damaged length is found before anything
 * is allocated for it.
 */
record Envelope(
    FrameHeader header,
    PayloadKind kind,
    Codec codec,
    boolean sealed,
    Section numbers,
    Section text) {
  static final int MAX_BYTES = 64;
  static final int CHECKSUM_BYTES = Integer.BYTES;

  private static final int MAGIC = 0xFA;
  private static final int VERSION = 1;
  private static final int LAST_FLAG = 1;

  private static final int CODEC_SHIFT = 2;
  private static final int VERSION_SHIFT = 4;

  private static final int VERSION_FLAGS = 0x30;
  private static final int SEALED_FLAG = 0x80;

  /** The codecs by their numbers in a frame. */
  static final List<Codec> CODECS = List.of(Codec.NONE, Codec.LZ4, Codec.ZSTD, Codec.AUTO);

  /**
   * Gives the sizes of one of a payload's two sections. A section is stored compressed only if that
   * made it smaller.
   */
  record Section(int rawBytes, int storedBytes) {
    boolean isCompressed() {
      return storedBytes < rawBytes;
    }
  }

  long payloadBytes() {
    return (long) numbers.storedBytes + text.storedBytes;
  }

  boolean isFragment() {
    return kind == PayloadKind.OPAQUE && header.rows() == 0 && !header.last() && payloadBytes() > 0;
  }

  void write(ByteSink out) {
    int start = out.length();
    out.putByte(MAGIC);
    out.putByte(
        (VERSION << VERSION_SHIFT)
            | (CODECS.indexOf(codec) << CODEC_SHIFT)
            | kind.flags
            | (sealed ? SEALED_FLAG : 0)
            | (header.last() ? LAST_FLAG : 0));
    out.putVarLong(header.mapIndex());
    out.putVarLong(header.attemptId());
    out.putVarLong(header.partition());
    out.putVarLong(header.sequence());
    out.putVarLong(header.rows());
    for (Section section : List.of(numbers, text)) {
      out.putVarLong(section.rawBytes);
      out.putVarLong(section.rawBytes - section.storedBytes);
    }
    int checksum = checksum(out.bytes(), start, out.length() - start);
    out.putByte(checksum);
    out.putByte(checksum >>> 8);
  }

  static Envelope read(ByteSource in, int limit) throws CorruptFrameException {
    int start = in.position();
    require(in.getByte() == MAGIC, "the bytes do not start a frame");
    int flags = in.getByte();
    require(
        (flags & VERSION_FLAGS) == VERSION << VERSION_SHIFT, "the frame has an unknown version");
    int codec = (flags >>> CODEC_SHIFT) & 3;
    FrameHeader header =
        new FrameHeader(
            in.getCount(Integer.MAX_VALUE),
            in.getVarLong(),
            in.getCount(Integer.MAX_VALUE),
            in.getCount(Integer.MAX_VALUE),
            (flags & LAST_FLAG) != 0,
            in.getCount(FrameHeader.MAX_ROWS));
    Section numbers = readSection(in, limit);
    Section text = readSection(in, limit);
    int checksum = checksum(in.bytes(), start, in.position() - start);
    require(
        (in.getByte() | (in.getByte() << 8)) == (checksum & 0xFFFF),
        "the frame's header does not match its checksum");

    Envelope envelope =
        new Envelope(
            header,
            PayloadKind.inFlags(flags),
            CODECS.get(codec),
            (flags & SEALED_FLAG) != 0,
            numbers,
            text);
    require(envelope.payloadBytes() <= limit, "the frame is larger than any can be");
    return envelope;
  }

  static int checksum(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }

  private static Section readSection(ByteSource in, int limit) throws CorruptFrameException {
    int raw = in.getCount(limit);
    return new Section(raw, raw - in.getCount(raw));
  }
}
