package dev.faro.column;

import java.util.Arrays;
import org.apache.spark.unsafe.types.UTF8String;

/** Wraps part of a shared array as a {@code UTF8String} that cannot expose its neighbors. */
public final class StringViews {
  /** The most bytes that follow the first of a UTF-8 character. */
  private static final int MAX_CONTINUATION = 3;

  private StringViews() {}

  /**
   * It is a copy in two cases. {@code substring} reads past a string whose last character is cut
   * off, and finds zeros in an {@code UnsafeRow}. And {@code getBytes} gives away an array that the
   * string fills.
   */
  public static UTF8String of(byte[] bytes, int start, int length) {
    if (length < bytes.length && !endsInsideCharacter(bytes, start, start + length)) {
      return UTF8String.fromBytes(bytes, start, length);
    }
    byte[] padded = Arrays.copyOfRange(bytes, start, start + length + MAX_CONTINUATION);
    Arrays.fill(padded, length, padded.length, (byte) 0);
    return UTF8String.fromBytes(padded, 0, length);
  }

  private static boolean endsInsideCharacter(byte[] bytes, int start, int end) {
    return end > start
        && ((bytes[end - 1] & 0xC0) == 0xC0
            || (bytes[Math.max(start, end - 2)] & 0xE0) == 0xE0
            || (bytes[Math.max(start, end - 3)] & 0xF0) == 0xF0);
  }
}
