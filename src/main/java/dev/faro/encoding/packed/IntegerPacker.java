package dev.faro.encoding.packed;

import dev.faro.frame.ByteSink;
import dev.faro.frame.LittleEndian;
import org.jspecify.annotations.Nullable;

/**
 * Bit-packs integers in blocks of 1,024, with frame-of-reference or delta encoding.
 *
 * <p>Each value is a base plus a multiple of a stride, and only the multiple is stored, in as few
 * bits as the block needs. A sorted block stores the steps (deltas) between its values instead.
 * Null rows are left out. The layout is in docs/frame-format.md.
 */
final class IntegerPacker {
  static final int BLOCK = 1024;
  static final int STEPS_FLAG = 0x80;

  /** The most bits that one 64-bit read can return, whatever the bit offset of the value. */
  static final int MAX_SHIFTED_BITS = 56;

  /** Wider values are padded to whole bytes, so that the compressor can see them repeat. */
  private static final int MAX_UNALIGNED_BITS = 32;

  private static final int SORTED_SAMPLE = 12;

  private final long[] block = new long[BLOCK];
  private final ByteSink out;
  private final @Nullable RepeatPacker repeats;

  IntegerPacker(ByteSink out) {
    this(out, new RepeatPacker(out));
  }

  /** Without {@code repeats}, it writes no runs and no dictionaries. */
  IntegerPacker(ByteSink out, @Nullable RepeatPacker repeats) {
    this.out = out;
    this.repeats = repeats;
  }

  /** Packs {@code count} values, skipping those whose byte in {@code nulls} is set. */
  void pack(int[] values, int from, int count, byte @Nullable [] nulls, int nullsFrom) {
    for (int i = 0; i < count; ) {
      int filled = 0;
      if (nulls == null) {
        filled = Math.min(BLOCK, count - i);
        for (int k = 0; k < filled; k++) {
          block[k] = values[from + i + k];
        }
        i += filled;
      } else {
        for (; i < count && filled < BLOCK; i++) {
          block[filled] = values[from + i];
          filled += 1 - nulls[nullsFrom + i];
        }
      }
      writeBlock(filled);
    }
  }

  void pack(long[] values, int from, int count, byte @Nullable [] nulls, int nullsFrom) {
    for (int i = 0; i < count; ) {
      int filled = 0;
      if (nulls == null) {
        filled = Math.min(BLOCK, count - i);
        System.arraycopy(values, from + i, block, 0, filled);
        i += filled;
      } else {
        for (; i < count && filled < BLOCK; i++) {
          block[filled] = values[from + i];
          filled += 1 - nulls[nullsFrom + i];
        }
      }
      writeBlock(filled);
    }
  }

  private void writeBlock(int count) {
    if (count == 0) {
      return;
    }
    if (repeats != null) {
      repeats.findRuns(block, count);
    }
    long first = block[0];
    boolean steps = startsSorted(count) && stepsAreNarrower(count);
    int stored = count;
    if (steps) {
      stored = count - 1;
      for (int i = 0; i < stored; i++) {
        block[i] = block[i + 1] - block[i];
      }
    }
    long min = block[0];
    long max = min;
    for (int i = 1; i < stored; i++) {
      min = Math.min(min, block[i]);
      max = Math.max(max, block[i]);
    }
    // Differences overflow in the same way here and in the reader. A range of 2^63 or more looks
    // negative.
    long range = max - min;
    CommonDivisor stride = range > 0 ? CommonDivisor.of(block, stored, min) : CommonDivisor.ONE;
    int width = widthOf(stride.divide(range));
    if (repeats != null
        && (repeats.writeRuns(count, width)
            || (!steps && repeats.writeDictionary(block, count, width)))) {
      return;
    }
    out.putByte(width | (steps ? STEPS_FLAG : 0));
    if (steps) {
      out.putSignedVarLong(first);
    }
    out.putSignedVarLong(min);
    if (width > 0) {
      out.putVarLong(stride.value());
      writeBits(stored, min, stride, width);
    }
  }

  private void writeBits(int count, long min, CommonDivisor stride, int width) {
    int at = out.extend(((long) count * width + 7) >>> 3);
    toMultiples(count, min, stride);
    if (width == Long.SIZE) {
      for (int i = 0; i < count; i++) {
        LittleEndian.putLong(out.bytes(), at + i * Long.BYTES, block[i]);
      }
      return;
    }
    // Each iteration of append depends on the one before, so first join values into fewer, wider
    // ones.
    int groups = count;
    int groupWidth = width;
    for (; 2 * groupWidth <= MAX_SHIFTED_BITS && groups > 1; groupWidth *= 2) {
      groups = joinPairs(groups, groupWidth);
    }
    append(groups, groupWidth, out.bytes(), at);
  }

  private void toMultiples(int count, long min, CommonDivisor stride) {
    for (int i = 0; i < count; i++) {
      block[i] -= min;
    }
    if (stride.value() != 1) {
      for (int i = 0; i < count; i++) {
        block[i] = stride.divide(block[i]);
      }
    }
  }

  private int joinPairs(int count, int width) {
    int pairs = count / 2;
    for (int i = 0; i < pairs; i++) {
      block[i] = block[2 * i] | (block[2 * i + 1] << width);
    }
    if (count % 2 == 1) {
      block[pairs++] = block[count - 1];
    }
    return pairs;
  }

  private void append(int count, int width, byte[] bytes, int start) {
    long pending = 0;
    int bits = 0;
    for (int i = 0, at = start; i < count; i++) {
      pending |= block[i] << bits;
      bits += width;
      LittleEndian.putLong(bytes, at, pending);
      at += bits >>> 3;
      pending >>>= bits & ~7;
      bits &= 7;
    }
  }

  private boolean startsSorted(int count) {
    if (count < SORTED_SAMPLE) {
      return false;
    }
    boolean rises = false;
    boolean falls = false;
    for (int i = 1; i < SORTED_SAMPLE; i++) {
      rises |= block[i] > block[i - 1];
      falls |= block[i] < block[i - 1];
    }
    return !(rises && falls);
  }

  private boolean stepsAreNarrower(int count) {
    long min = block[0];
    long max = min;
    long minStep = Long.MAX_VALUE;
    long maxStep = Long.MIN_VALUE;
    for (int i = 1; i < count; i++) {
      long step = block[i] - block[i - 1];
      min = Math.min(min, block[i]);
      max = Math.max(max, block[i]);
      minStep = Math.min(minStep, step);
      maxStep = Math.max(maxStep, step);
    }
    return widthOf(maxStep - minStep) < widthOf(max - min);
  }

  private static int widthOf(long range) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(range);
    return bits <= MAX_UNALIGNED_BITS ? bits : (bits + 7) & ~7;
  }
}
