package dev.faro.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The bytes of some {@code UnsafeRow}s under construction. */
final class RowBuffer {
  private static final boolean LITTLE_ENDIAN =
      ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
  private static final VarHandle SHORT =
      MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());

  /** Copying these is several times as fast as {@code Arrays.fill} on Java 17. */
  private static final byte[] ZEROS = new byte[2 << 10];

  private static final int MAX_KEPT_BYTES = 4 << 20;

  byte[] bytes = new byte[0];

  /** Makes this many bytes zero. */
  void reset(int length) {
    if (bytes.length > MAX_KEPT_BYTES && (length > bytes.length || length < bytes.length / 2)) {
      // The array of a very long row is dropped before another is made.
      bytes = new byte[0];
    }
    if (length > bytes.length) {
      bytes = new byte[Column.grown(bytes.length, length)];
    } else {
      for (int at = 0; at < length; at += ZEROS.length) {
        System.arraycopy(ZEROS, 0, bytes, at, Math.min(ZEROS.length, length - at));
      }
    }
  }

  /** Copies bytes to the start of zeroed words. */
  void putPadded(int at, byte[] source, int offset, int count) {
    if (count <= Long.BYTES && offset <= source.length - Long.BYTES && count > 0 && LITTLE_ENDIAN) {
      // A call to copy a few bytes costs more than the copy.
      putLong(at, (long) LONG.get(source, offset) & (-1L >>> (Long.SIZE - Byte.SIZE * count)));
    } else {
      System.arraycopy(source, offset, bytes, at, count);
    }
  }

  void putPointer(int slot, int origin, int start, int count) {
    putLong(slot, ((long) (start - origin) << 32) | count);
  }

  /** Sets the bit if the value is 1, and leaves it if that is 0. */
  void addBit(int bitmap, int bit, long value) {
    int word = bitmap + (bit >>> 6) * Long.BYTES;
    putLong(word, (long) LONG.get(bytes, word) | (value << bit));
  }

  void putLong(int at, long value) {
    LONG.set(bytes, at, value);
  }

  void putInt(int at, int value) {
    INT.set(bytes, at, value);
  }

  void putShort(int at, short value) {
    SHORT.set(bytes, at, value);
  }
}
