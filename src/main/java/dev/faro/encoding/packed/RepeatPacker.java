package dev.faro.encoding.packed;

import static dev.faro.encoding.packed.IntegerPacker.BLOCK;

import dev.faro.frame.ByteSink;
import dev.faro.util.Thresholds;

/** Writes a block of integers as runs or with a dictionary, where that beats packing each one. */
final class RepeatPacker {
  // These headers are widths that no packed block has.
  static final int RUNS = 57;
  static final int DICTIONARY = 58;

  /** Either form is slower to read, so it may take at most this share of the packed bits. */
  private static final double MAX_SHARE = 0.75;

  private static final int HEADER_BITS = Thresholds.of(48, 0);
  private static final int RUN_LENGTH_BITS = 8;

  /** Narrower values have little to gain from codes. */
  private static final int MIN_CODED_BITS = 8;

  /** Runs are counted only if this many values at the start have two equal neighbors. */
  private static final int RUN_SAMPLE = 8;

  private final ByteSink out;
  private final IntegerPacker packer;
  private final Dictionary dictionary = new Dictionary();
  private final long[] runValues = new long[BLOCK];
  private final int[] runLengths = new int[BLOCK];
  private final int[] codes = new int[BLOCK];
  private int runs;

  RepeatPacker(ByteSink out) {
    this.out = out;
    this.packer = new IntegerPacker(out, null);
  }

  /** Notes the runs of a block, before its packer changes it. */
  void findRuns(long[] block, int count) {
    runs = 0;
    if (count < Dictionary.MIN_VALUES || !startsWithRun(block, count)) {
      return;
    }
    // Without a branch, since short runs would make it unpredictable.
    int last = 0;
    runValues[0] = block[0];
    runLengths[0] = 1;
    for (int i = 1; i < count; i++) {
      long change = block[i] ^ block[i - 1];
      last += (int) ((change | -change) >>> 63);
      runValues[last] = block[i];
      runLengths[last] = i + 1;
    }
    runs = last + 1;
  }

  /** Writes those runs, or returns false if packing at this width is nearly as small. */
  boolean writeRuns(int count, int width) {
    if (runs == 0 || runs * (width + RUN_LENGTH_BITS) > budget(count, width)) {
      return false;
    }
    // So far they are the ends of the runs.
    for (int run = runs - 1; run > 0; run--) {
      runLengths[run] -= runLengths[run - 1];
    }
    write(RUNS, runValues, runs, runLengths, runs);
    return true;
  }

  /**
   * Writes codes and a dictionary, or returns false if packing at this width is nearly as small.
   */
  boolean writeDictionary(long[] block, int count, int width) {
    if (width < MIN_CODED_BITS
        || count < Dictionary.MIN_VALUES
        || !dictionary.assign(i -> block[i], count, maxDistinct(count, width), codes)) {
      return false;
    }
    write(DICTIONARY, dictionary.values(), dictionary.size(), codes, count);
    return true;
  }

  private void write(int header, long[] values, int valueCount, int[] uses, int useCount) {
    out.putByte(header);
    out.putVarLong(valueCount);
    packer.pack(values, 0, valueCount, null, 0);
    packer.pack(uses, 0, useCount, null, 0);
  }

  private static boolean startsWithRun(long[] block, int count) {
    boolean repeats = false;
    for (int i = 1; i < Math.min(count, RUN_SAMPLE); i++) {
      repeats |= block[i] == block[i - 1];
    }
    return repeats;
  }

  private static int maxDistinct(int count, int width) {
    int most = 0;
    for (int codeBits = 1; (1 << codeBits) <= count; codeBits++) {
      int fitting = (budget(count, width) - count * codeBits) / width;
      most = Math.max(most, Math.min(1 << codeBits, fitting));
    }
    return most;
  }

  private static int budget(int count, int width) {
    return (int) (MAX_SHARE * count * width) - HEADER_BITS;
  }
}
