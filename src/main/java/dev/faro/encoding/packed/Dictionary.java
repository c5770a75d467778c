package dev.faro.encoding.packed;

import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * Gives codes to the distinct values of a sequence, in the order of their first appearance. It
 * samples first, so that a sequence with few repeats costs little.
 */
final class Dictionary {
  /** Fewer values would save less than it costs to look. */
  static final int MIN_VALUES = Thresholds.of(32, 3);

  /** Its table then stays in the processor's cache. */
  private static final int MAX_SIZE = 1 << 14;

  /** Among 3√n random draws from n values, four or five are repeats. */
  private static final int SAMPLE_FACTOR = 3;

  private static final int MIN_SAMPLE_REPEATS = Thresholds.of(3, 0);
  private static final long MIX = 0x9E3779B97F4A7C15L;

  /** A slot holds a code plus one, or zero. The first {@code mask + 1} are in use. */
  private char[] slots = new char[0];

  private int mask;
  private long[] values = new long[0];
  private int[] firsts = new int[0];
  private int size;

  /** Fills {@code codes}, or returns false if over {@code maxDistinct} values seem distinct. */
  boolean assign(IntToLongFunction valueAt, int count, int maxDistinct, int[] codes) {
    int limit = Math.min(maxDistinct, MAX_SIZE);
    if (count < MIN_VALUES || limit < 1 || !repeatsInSample(valueAt, count, limit)) {
      return false;
    }
    clear(limit + 1);
    for (int i = 0; i < count && size <= limit; i++) {
      codes[i] = codeOf(valueAt.applyAsLong(i), i);
    }
    return size <= limit;
  }

  int size() {
    return size;
  }

  /** The value of each code. */
  long[] values() {
    return values;
  }

  /** The position at which each code first appears. */
  int[] firsts() {
    return firsts;
  }

  /**
   * Neighbors find runs, and the uneven gaps between their pairs find values that recur in turn.
   */
  private boolean repeatsInSample(IntToLongFunction valueAt, int count, int limit) {
    int pairs = Math.min(count, SAMPLE_FACTOR * (int) Math.sqrt(limit) + 8) / 2;
    int gap = count / pairs;
    clear(2 * pairs);
    long random = MIX;
    for (int pair = 0; pair < pairs; pair++) {
      random = random * MIX + 1;
      int at = pair * gap + (int) (((random >>> 32) * (gap - 1)) >>> 32);
      codeOf(valueAt.applyAsLong(at), at);
      codeOf(valueAt.applyAsLong(at + 1), at + 1);
    }
    return 2 * pairs - size >= MIN_SAMPLE_REPEATS;
  }

  private void clear(int capacity) {
    if (values.length < capacity) {
      values = new long[capacity + capacity / 4];
      firsts = new int[values.length];
    }
    mask = 4 * Integer.highestOneBit(capacity) - 1;
    if (slots.length <= mask) {
      slots = new char[mask + 1];
    }
    Arrays.fill(slots, 0, mask + 1, (char) 0);
    size = 0;
  }

  private int codeOf(long value, int position) {
    int slot = (int) (((value ^ (value >>> 32)) * MIX) >>> 44) & mask;
    for (; slots[slot] != 0; slot = (slot + 1) & mask) {
      if (values[slots[slot] - 1] == value) {
        return slots[slot] - 1;
      }
    }
    values[size] = value;
    firsts[size] = position;
    slots[slot] = (char) (size + 1);
    return size++;
  }
}
