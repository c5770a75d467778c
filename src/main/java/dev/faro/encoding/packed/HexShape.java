package dev.faro.encoding.packed;

import dev.faro.frame.ByteSink;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;
import dev.faro.frame.LittleEndian;
import org.jspecify.annotations.Nullable;

/**
 * One way of spelling identifiers in hexadecimal, such as UUIDs or hashes, with which a string is
 * stored at two digits to a byte. A codec gains no more on random digits, and takes far longer.
 *
 * @param length that of the string, which is a UUID's or a multiple of eight
 */
record HexShape(int length, boolean upperCase) {
  private static final int UUID_LENGTH = 36;
  private static final int MAX_LENGTH = 128;
  private static final long ONES = 0x0101010101010101L;
  private static final long LOW_NIBBLES = 0x0F * ONES;

  /** Returns the shape of a string, or null if it has none. */
  static @Nullable HexShape of(byte[] text, int start, int length) {
    if (!isValid(length)) {
      return null;
    }
    byte[] scratch = new byte[length];
    HexShape lower = new HexShape(length, false);
    if (lower.pack(text, start, scratch, 0)) {
      return lower;
    }
    HexShape upper = new HexShape(length, true);
    return upper.pack(text, start, scratch, 0) ? upper : null;
  }

  static HexShape read(ByteSource numbers) throws CorruptFrameException {
    int code = numbers.getCount(2 * MAX_LENGTH + 1);
    CorruptFrameException.require(isValid(code / 2), "hexadecimal strings have an unknown length");
    return new HexShape(code / 2, code % 2 == 1);
  }

  void write(ByteSink numbers) {
    numbers.putVarLong(2L * length + (upperCase ? 1 : 0));
  }

  int packedBytes() {
    return length == UUID_LENGTH ? 2 * Long.BYTES : length / 2;
  }

  /** Packs a string of its length, and returns false if that does not have this shape. */
  boolean pack(byte[] text, int start, byte[] target, int at) {
    long wrong = 0;
    if (length == UUID_LENGTH) {
      wrong |= packWord(LittleEndian.getLong(text, start), target, at);
      wrong |= packWord(twoGroups(text, start + 9), target, at + 4);
      wrong |= packWord(twoGroups(text, start + 19), target, at + 8);
      wrong |= packWord(LittleEndian.getLong(text, start + 28), target, at + 12);
      for (int dash = 8; dash <= 23; dash += 5) {
        wrong |= text[start + dash] ^ '-';
      }
    } else {
      for (int i = 0; i < length; i += Long.BYTES) {
        wrong |= packWord(LittleEndian.getLong(text, start + i), target, at + i / 2);
      }
    }
    return wrong == 0;
  }

  void unpack(byte[] packed, int start, byte[] text, int at) {
    if (length == UUID_LENGTH) {
      LittleEndian.putLong(text, at, unpackWord(packed, start));
      putTwoGroups(text, at + 9, unpackWord(packed, start + 4));
      putTwoGroups(text, at + 19, unpackWord(packed, start + 8));
      LittleEndian.putLong(text, at + 28, unpackWord(packed, start + 12));
      for (int dash = 8; dash <= 23; dash += 5) {
        text[at + dash] = '-';
      }
    } else {
      for (int i = 0; i < length; i += Long.BYTES) {
        LittleEndian.putLong(text, at + i, unpackWord(packed, start + i / 2));
      }
    }
  }

  private static boolean isValid(int length) {
    return length == UUID_LENGTH
        || (length > 0 && length <= MAX_LENGTH && length % Long.BYTES == 0);
  }

  /** Stores eight digits in four bytes, and returns zero if they can be restored from those. */
  private long packWord(long digits, byte[] target, int at) {
    // Bit 6 is set in a letter, whose low half is its value less nine.
    long values = ((digits & LOW_NIBBLES) + 9 * ((digits >>> 6) & ONES)) & LOW_NIBBLES;
    LittleEndian.putInt(target, at, (int) (values | (values >>> 28)));
    return spell(values) ^ digits;
  }

  private long unpackWord(byte[] packed, int start) {
    long bytes = Integer.toUnsignedLong(LittleEndian.getInt(packed, start));
    return spell((bytes | ((bytes >>> 4) << Integer.SIZE)) & LOW_NIBBLES);
  }

  /** Turns each of eight values from 0 to 15 into its digit. */
  private long spell(long values) {
    long letters = ((values + 6 * ONES) >>> 4) & ONES;
    return values + '0' * ONES + letters * ((upperCase ? 'A' : 'a') - '0' - 10);
  }

  /** Reads two groups of four digits that have a dash between them. */
  private static long twoGroups(byte[] text, int start) {
    return Integer.toUnsignedLong(LittleEndian.getInt(text, start))
        | ((long) LittleEndian.getInt(text, start + 5) << Integer.SIZE);
  }

  private static void putTwoGroups(byte[] text, int at, long digits) {
    LittleEndian.putInt(text, at, (int) digits);
    LittleEndian.putInt(text, at + 5, (int) (digits >>> Integer.SIZE));
  }
}
