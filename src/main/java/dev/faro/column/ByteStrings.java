package dev.faro.column;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Copies many short strings that lie far apart in memory. */
public final class ByteStrings {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final int SHORT_BYTES = 2 * Long.BYTES;

  private ByteStrings() {}

  /**
   * Loads both ends of a string into the processor's cache. In a loop of its own, the cache misses
   * of many strings overlap, which those of copies do not. The caller must store the result, or the
   * JIT drops the loads.
   */
  public static int touch(byte[] source, int start, int length) {
    return length == 0 ? 0 : source[start] + source[start + length - 1];
  }

  /** Copies a string, and may overwrite up to 16 bytes after it. */
  public static void copy(byte[] source, int start, byte[] target, int at, int length) {
    if (length <= SHORT_BYTES
        && start <= source.length - SHORT_BYTES
        && at <= target.length - SHORT_BYTES) {
      // A call to copy a few bytes costs more than the copy.
      LONG.set(target, at, (long) LONG.get(source, start));
      LONG.set(target, at + Long.BYTES, (long) LONG.get(source, start + Long.BYTES));
    } else {
      System.arraycopy(source, start, target, at, length);
    }
  }
}
