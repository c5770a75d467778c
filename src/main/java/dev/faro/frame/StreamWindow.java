package dev.faro.frame;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Buffers an input stream so that its next bytes can be read from one array. The array grows only
 * as bytes arrive, so a corrupt length cannot cause a large allocation.
 */
final class StreamWindow {
  private static final int INITIAL_BYTES = 32 << 10;

  private byte[] bytes = new byte[INITIAL_BYTES];
  private int start;
  private int end;

  /**
   * Returns the next {@code count} bytes, or all that are left, without consuming them. They are
   * valid until the next call.
   */
  ByteSource peek(InputStream in, int count) throws IOException {
    if (start == end) {
      start = 0;
      end = 0;
    }
    while (end - start < count) {
      if (end == capacity()) {
        makeRoom(count);
      }
      int read = in.read(bytes, end, capacity() - end);
      if (read < 0) {
        break;
      }
      end += read;
    }
    return new ByteSource(bytes, start, Math.min(count, end - start));
  }

  void skipAll() {
    start = end;
  }

  void skip(int count) {
    start += count;
  }

  /** Returns the last {@code count} bytes that were skipped. They are valid until the next peek. */
  ByteSource skipped(int count) {
    return new ByteSource(bytes, start - count, count);
  }

  /** Drops an array that a very large frame needed. What was returned earlier stays valid. */
  void trim() {
    if (bytes.length > ByteSink.MAX_KEPT_BYTES && end - start <= INITIAL_BYTES) {
      bytes = Arrays.copyOfRange(bytes, start, start + 2 * INITIAL_BYTES);
      end -= start;
      start = 0;
    }
  }

  /** The capacity excludes the eight spare bytes that a {@link ByteSource} needs. */
  int capacity() {
    return bytes.length - Long.BYTES;
  }

  private void makeRoom(int count) {
    byte[] target = bytes;
    if (start == 0) {
      long wanted = count + (long) INITIAL_BYTES;
      target = new byte[(int) Math.min(4L * bytes.length, wanted)];
    }
    System.arraycopy(bytes, start, target, 0, end - start);
    bytes = target;
    end -= start;
    start = 0;
  }
}
