package dev.faro.opaque;

import dev.faro.frame.ByteSink;
import java.util.ArrayList;
import java.util.List;

/**
 * This byte buffer grows by adding pages, so it never copies what it holds, and none of its arrays
 * is a humongous object for G1.
 */
final class PagedBytes {
  /** A map task has a buffer for each partition, and many of them get few bytes. */
  private static final int MIN_PAGE_BYTES = 1 << 10;

  private static final int MAX_PAGE_BYTES = 256 << 10;

  private final List<byte[]> pages = new ArrayList<>();
  private byte[] page = new byte[MIN_PAGE_BYTES];
  private int pageIndex;
  private int position;
  private int length;
  private int allocatedBytes = MIN_PAGE_BYTES;

  PagedBytes() {
    pages.add(page);
  }

  int length() {
    return length;
  }

  int allocatedBytes() {
    return allocatedBytes;
  }

  void put(int value) {
    if (position == page.length) {
      nextPage();
    }
    page[position++] = (byte) value;
    length++;
  }

  void put(byte[] source, int offset, int count) {
    for (int copied = 0; copied < count; ) {
      if (position == page.length) {
        nextPage();
      }
      int step = Math.min(count - copied, page.length - position);
      System.arraycopy(source, offset + copied, page, position, step);
      position += step;
      copied += step;
    }
    length += count;
  }

  /** Appends {@code count} of the bytes, from {@code start} on, to {@code target}. */
  void copyTo(ByteSink target, int start, int count) {
    int at = target.extend(count);
    int skipped = start;
    for (int index = 0; at < target.length(); index++) {
      byte[] source = pages.get(index);
      if (skipped < source.length) {
        int step = Math.min(source.length - skipped, target.length() - at);
        System.arraycopy(source, skipped, target.bytes(), at, step);
        at += step;
      }
      skipped = Math.max(0, skipped - source.length);
    }
  }

  /** Empties this buffer, which keeps its pages for reuse. */
  void clear() {
    page = pages.get(0);
    pageIndex = 0;
    position = 0;
    length = 0;
  }

  private void nextPage() {
    if (++pageIndex == pages.size()) {
      int size = Math.min(allocatedBytes, MAX_PAGE_BYTES);
      pages.add(new byte[size]);
      allocatedBytes += size;
    }
    page = pages.get(pageIndex);
    position = 0;
  }
}
