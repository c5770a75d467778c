package dev.faro.column;

import java.util.Arrays;

/** Working arrays that the columns of one table share. */
final class Scratch {
  /** One array of each element type. */
  static final int BYTES_PER_ROW = Byte.BYTES + Integer.BYTES + Long.BYTES;

  private static final int MEMO_SLOTS = 256;

  private final long[] memo = new long[MEMO_SLOTS];
  private byte[] bytes = new byte[0];
  private int[] ints = new int[0];
  private long[] longs = new long[0];

  /** A small table of -1s, whose length is a power of two. */
  long[] emptyMemo() {
    Arrays.fill(memo, -1);
    return memo;
  }

  long allocatedBytes() {
    return bytes.length + (long) Integer.BYTES * ints.length + (long) Long.BYTES * longs.length;
  }

  // Scattering reads in order and writes to one open cache line per partition. Gathering would
  // miss the cache on every read.

  void scatter(byte[] values, int[] targets, int count) {
    byte[] moved = bytes(count);
    for (int i = 0; i < count; i++) {
      moved[targets[i]] = values[i];
    }
    System.arraycopy(moved, 0, values, 0, count);
  }

  void scatter(int[] values, int[] targets, int count) {
    int[] moved = ints(count);
    for (int i = 0; i < count; i++) {
      moved[targets[i]] = values[i];
    }
    System.arraycopy(moved, 0, values, 0, count);
  }

  void scatter(long[] values, int[] targets, int count) {
    if (longs.length < count) {
      longs = new long[count];
    }
    long[] moved = longs;
    for (int i = 0; i < count; i++) {
      moved[targets[i]] = values[i];
    }
    System.arraycopy(moved, 0, values, 0, count);
  }

  /** Valid until the next call of this method or of a scatter. */
  byte[] bytes(int count) {
    if (bytes.length < count) {
      bytes = new byte[count];
    }
    return bytes;
  }

  /** Valid until the next call of this method or of a scatter. */
  int[] ints(int count) {
    if (ints.length < count) {
      ints = new int[count];
    }
    return ints;
  }
}
