package dev.faro.frame;

import static dev.faro.frame.CorruptFrameException.require;

/**
 * Reads values from a range of a byte array, and checks every length, because the bytes may be
 * corrupt. The array has eight spare bytes after the range, so that bit unpacking may read whole
 * words.
 */
public final class ByteSource {
  private final byte[] bytes;
  private final int end;
  private int position;

  public ByteSource(byte[] bytes, int offset, int length) {
    this.bytes = bytes;
    this.position = offset;
    this.end = offset + length;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Skips bytes, and returns a source that reads them. */
  ByteSource slice(int count) throws CorruptFrameException {
    return new ByteSource(bytes, take(count), count);
  }

  /** Skips bytes, and returns their offset. */
  public int take(long count) throws CorruptFrameException {
    require(count >= 0 && count <= remaining(), "a length points past the end of the frame");
    int start = position;
    position += (int) count;
    return start;
  }

  public int getByte() throws CorruptFrameException {
    return bytes[take(1)] & 0xFF;
  }

  public int getInt() throws CorruptFrameException {
    return LittleEndian.getInt(bytes, take(Integer.BYTES));
  }

  public long getVarLong() throws CorruptFrameException {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = getByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new CorruptFrameException("a number does not end");
  }

  public long getSignedVarLong() throws CorruptFrameException {
    long value = getVarLong();
    return (value >>> 1) ^ -(value & 1);
  }

  /** Reads a number from zero to {@code max}. */
  public int getCount(int max) throws CorruptFrameException {
    long value = getVarLong();
    require(value >= 0 && value <= max, "a count is out of range");
    return (int) value;
  }
}
