package dev.faro.frame;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** What someone who knows the format, and not the key, can do to a frame. */
public final class Forgery {
  private Forgery() {}

  /** Flips a bit after the envelope, and corrects the checksum. */
  public static void flipBitFromEnd(ByteBuffer frame, int bit) {
    int end = frame.arrayOffset() + frame.limit() - Envelope.CHECKSUM_BYTES;
    frame.array()[end - 1 - bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
    int start = frame.arrayOffset() + frame.position();
    LittleEndian.putInt(frame.array(), end, Envelope.checksum(frame.array(), start, end - start));
  }

  /** The sealed content of a frame, under another header and with correct checksums. */
  public static byte[] relabel(byte[] frame, UnaryOperator<FrameHeader> change)
      throws CorruptFrameException {
    Envelope old = Frames.envelope(frame);
    ByteSink out = new ByteSink();
    new Envelope(
            change.apply(old.header()), old.kind(), old.codec(), true, old.numbers(), old.text())
        .write(out);
    int length = (int) old.payloadBytes() + Seal.BYTES;
    out.put(frame, frame.length - Envelope.CHECKSUM_BYTES - length, length);
    out.putInt(Envelope.checksum(out.bytes(), 0, out.length()));
    return Arrays.copyOf(out.bytes(), out.length());
  }
}
