package dev.faro.frame;

import java.util.Arrays;

/**
 * This growable byte array collects encoded data. It always has eight spare bytes at the end, so
 * that bit packing may write whole words.
 */
public final class ByteSink {
  private static final int INITIAL_BYTES = 1 << 10;
  static final int MAX_KEPT_BYTES = 16 << 20;
  private static final int MAX_BYTES = Integer.MAX_VALUE - 64;

  private byte[] bytes = new byte[INITIAL_BYTES];
  private int length;
  private int[] columnEnds = new int[0];
  private int columns;

  /** Returns the backing array, which is valid until the sink next grows. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }

  /** Empties the sink, and releases the array if a very large row made it grow. */
  public void clear() {
    length = 0;
    columns = 0;
    if (bytes.length > MAX_KEPT_BYTES) {
      bytes = new byte[INITIAL_BYTES];
    }
  }

  /** Notes that a column ends here, since the next may suit another codec. */
  public void endColumn() {
    if (columns == columnEnds.length) {
      columnEnds = Arrays.copyOf(columnEnds, 2 * columns + 1);
    }
    columnEnds[columns++] = length;
  }

  /** Whatever follows the last column that was ended counts as one more. */
  int endOfColumn(int column) {
    return column < columns ? columnEnds[column] : length;
  }

  /** Appends uninitialized bytes for the caller to fill, and returns their offset. */
  public int extend(long count) {
    int start = length;
    long needed = start + count + Long.BYTES;
    if (needed > bytes.length) {
      if (needed > MAX_BYTES) {
        throw new IllegalStateException("A frame of " + needed + " bytes fits no Java array");
      }
      // A large array grows by 12.5%: doubling would waste heap, and a fixed step would make the
      // copying quadratic.
      long grown =
          (long) bytes.length + Math.min(bytes.length, Math.max(MAX_KEPT_BYTES, bytes.length / 8));
      bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(needed + 64, grown)));
    }
    length = (int) (start + count);
    return start;
  }

  public int extendWithZeros(long count) {
    int start = extend(count);
    Arrays.fill(bytes, start, length, (byte) 0);
    return start;
  }

  public void truncate(int newLength) {
    length = newLength;
  }

  public void put(byte[] source, int offset, int count) {
    int at = extend(count);
    System.arraycopy(source, offset, bytes, at, count);
  }

  public void putByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  public void putInt(int value) {
    int at = extend(Integer.BYTES);
    LittleEndian.putInt(bytes, at, value);
  }

  /** Appends a varint: seven bits in each byte, lowest first. */
  public void putVarLong(long value) {
    int at = extend(10);
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at++] = (byte) rest;
    length = at;
  }

  /** Overwrites a varint with a smaller number, in as many bytes as it had. */
  void replaceVarInt(int start, int value) {
    int at = start;
    int rest = value;
    for (; bytes[at] < 0; rest >>>= 7) {
      bytes[at++] = (byte) (rest | 0x80);
    }
    bytes[at] = (byte) rest;
  }

  /** Appends a zigzag-coded varint, which is also short for small negative values. */
  public void putSignedVarLong(long value) {
    putVarLong((value << 1) ^ (value >> 63));
  }
}
