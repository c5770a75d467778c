package dev.faro.encoding.packed;

import static dev.faro.encoding.packed.IntegerPacker.BLOCK;
import static dev.faro.encoding.packed.IntegerPacker.MAX_SHIFTED_BITS;
import static dev.faro.encoding.packed.IntegerPacker.STEPS_FLAG;
import static dev.faro.frame.CorruptFrameException.require;

import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.LittleEndian;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the bit-packed integers that {@link IntegerPacker} wrote. Null rows get the value zero.
 */
final class IntegerUnpacker {
  /** A block has at least a header byte and one byte of its base. */
  private static final int MIN_BLOCK_BYTES = 2;

  private final long[] block = new long[BLOCK];

  /** The values of a block's runs, or its dictionary. */
  private final long[] repeated = new long[BLOCK];

  /**
   * Checks that the input is long enough to hold this many values, so that a corrupt count cannot
   * cause a huge allocation.
   */
  static void requireRoom(ByteSource in, int values) throws CorruptFrameException {
    require(values / BLOCK <= in.remaining() / MIN_BLOCK_BYTES, "a column is cut short");
  }

  /** Fills {@code count} positions of {@code values}, of which {@code present} are not null. */
  void unpack(
      ByteSource in,
      int[] values,
      int from,
      int count,
      int present,
      byte @Nullable [] nulls,
      int nullsFrom)
      throws CorruptFrameException {
    int i = 0;
    for (int left = present; left > 0; left -= BLOCK) {
      int filled = Math.min(BLOCK, left);
      readBlock(in, filled);
      if (nulls == null) {
        for (int k = 0; k < filled; k++) {
          values[from + i + k] = (int) block[k];
        }
        i += filled;
      } else {
        for (int k = 0; k < filled; i++) {
          int isPresent = 1 - nulls[nullsFrom + i];
          values[from + i] = (int) block[k] * isPresent;
          k += isPresent;
        }
      }
    }
    Arrays.fill(values, from + i, from + count, 0);
  }

  void unpack(
      ByteSource in, long[] values, int from, int count, int present, byte @Nullable [] nulls)
      throws CorruptFrameException {
    int row = from;
    for (int left = present; left > 0; left -= BLOCK) {
      int filled = Math.min(BLOCK, left);
      readBlock(in, filled);
      if (nulls == null) {
        System.arraycopy(block, 0, values, row, filled);
        row += filled;
      } else {
        for (int k = 0; k < filled; row++) {
          int isPresent = 1 - nulls[row];
          values[row] = block[k] * isPresent;
          k += isPresent;
        }
      }
    }
    Arrays.fill(values, row, from + count, 0);
  }

  private void readBlock(ByteSource in, int count) throws CorruptFrameException {
    int header = in.getByte();
    if (header != RepeatPacker.RUNS && header != RepeatPacker.DICTIONARY) {
      readPacked(in, header, block, count);
      return;
    }
    int distinct = in.getCount(count);
    require(distinct > 0, "a block has no values");
    readPacked(in, in.getByte(), repeated, distinct);
    if (header == RepeatPacker.RUNS) {
      readRuns(in, distinct, count);
    } else {
      readCodes(in, distinct, count);
    }
  }

  private void readRuns(ByteSource in, int runs, int count) throws CorruptFrameException {
    readPacked(in, in.getByte(), block, runs);
    // From the end, so that no length is overwritten before it is read.
    int end = count;
    for (int run = runs - 1; run >= 0; run--) {
      long length = block[run];
      require(length > 0 && length <= end - run, "a run does not fit its block");
      Arrays.fill(block, end - (int) length, end, repeated[run]);
      end -= (int) length;
    }
    require(end == 0, "runs do not fill their block");
  }

  private void readCodes(ByteSource in, int distinct, int count) throws CorruptFrameException {
    readPacked(in, in.getByte(), block, count);
    long invalid = 0;
    for (int i = 0; i < count; i++) {
      invalid |= block[i] | (distinct - 1 - block[i]);
      block[i] = repeated[(int) block[i] & (BLOCK - 1)];
    }
    require(invalid >= 0, "a code is not in its dictionary");
  }

  private static void readPacked(ByteSource in, int header, long[] block, int count)
      throws CorruptFrameException {
    int width = header & ~STEPS_FLAG;
    require(width <= MAX_SHIFTED_BITS || width == Long.SIZE, "a block has an impossible width");
    if ((header & STEPS_FLAG) == 0) {
      readValues(in, block, 0, count, width);
      return;
    }
    block[0] = in.getSignedVarLong();
    readValues(in, block, 1, count - 1, width);
    for (int i = 1; i < count; i++) {
      block[i] += block[i - 1];
    }
  }

  private static void readValues(ByteSource in, long[] block, int from, int count, int width)
      throws CorruptFrameException {
    long base = in.getSignedVarLong();
    if (width == 0) {
      Arrays.fill(block, from, from + count, base);
      return;
    }
    long stride = in.getVarLong();
    int start = in.take((count * width + 7) >>> 3);
    byte[] bytes = in.bytes();
    long mask = -1L >>> (Long.SIZE - width);
    for (int i = 0, bit = 0; i < count; i++, bit += width) {
      long word = LittleEndian.getLong(bytes, start + (bit >>> 3));
      block[from + i] = base + ((word >>> (bit & 7)) & mask) * stride;
    }
  }
}
