package dev.faro.operator.aggregate;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.faro.util.Thresholds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/** Keeps one copy of each byte string, and numbers them from zero. */
final class BytesDictionary {
  private static final int FIRST_PAGE_BYTES = Thresholds.of(1 << 10, 8);
  private static final int PAGE_BYTES = Thresholds.of(256 << 10, 64);

  /** A string's page, start and length. */
  private static final int SPAN = 3;

  private final HashIndex slots = new HashIndex();
  private final List<byte[]> pages = new ArrayList<>();
  private int[] spans = new int[0];
  private int count;
  private int free;
  private long pageBytes;

  int count() {
    return count;
  }

  long bytes() {
    return pageBytes + slots.bytes() + (long) Integer.BYTES * spans.length;
  }

  /** The most that it takes if all these strings are new. Up to half of a page may stay empty. */
  long bytesWith(int strings, long length) {
    long moreSpans = SPAN * (count + strings) > spans.length ? 2L * SPAN * (count + strings) : 0;
    return pageBytes
        + 2 * length
        + slots.bytesWith(count + strings)
        + Integer.BYTES * (spans.length + moreSpans);
  }

  int idOf(byte[] source, int start, int length) {
    int hash = (int) XXH64.hashUnsafeBytes(source, (long) BYTE_ARRAY_OFFSET + start, length, 0);
    slots.makeRoom(count + 1);
    int slot = slots.first(hash);
    for (int id = slots.idAt(slot); id != HashIndex.NONE; id = slots.idAt(slot)) {
      int own = spans[SPAN * id + 1];
      byte[] page = pages.get(spans[SPAN * id]);
      if (Arrays.equals(page, own, own + spans[SPAN * id + 2], source, start, start + length)) {
        return id;
      }
      slot = slots.next(slot, hash);
    }
    slots.put(slot, hash, count);
    append(source, start, length);
    return count++;
  }

  int length(int id) {
    return spans[SPAN * id + 2];
  }

  /** Copies a string, and returns its length. */
  int copy(int id, byte[] target, int at) {
    System.arraycopy(pages.get(spans[SPAN * id]), spans[SPAN * id + 1], target, at, length(id));
    return length(id);
  }

  private void append(byte[] source, int start, int length) {
    if (pages.isEmpty() || length > free) {
      free = Math.max(length, (int) Math.min(PAGE_BYTES, pageBytes + FIRST_PAGE_BYTES));
      pages.add(new byte[free]);
      pageBytes += free;
    }
    int span = SPAN * count;
    if (span == spans.length) {
      spans = Arrays.copyOf(spans, 2 * span + SPAN);
    }
    byte[] page = pages.get(pages.size() - 1);
    spans[span] = pages.size() - 1;
    spans[span + 1] = page.length - free;
    spans[span + 2] = length;
    System.arraycopy(source, start, page, page.length - free, length);
    free -= length;
  }
}
