package dev.faro.operator.hash;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.faro.column.ByteEntries;
import dev.faro.column.ByteStrings;
import dev.faro.memory.HeapSize;
import dev.faro.operator.key.RowEncoder;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/** Keeps one copy of each distinct byte string, and gives the strings ids from zero. */
final class BytesDictionary implements RowEncoder.Strings {
  private static final int FIRST_PAGE_BYTES = Thresholds.of(1 << 10, 8);

  /** A longer string gets an array of its own, so that little of a page stays empty. */
  private static final int MAX_SHARED_BYTES = HeapSize.PAGE_BYTES / 16;

  /** The ints that locate a string: its page, its start and its length. */
  private static final int SPAN = 3;

  private final HashIndex index = new HashIndex();
  private byte[][] pages = new byte[0][];
  private int pageCount;
  private long pageBytes;
  private int[] spans = new int[0];
  private int count;

  /** The page that short strings are added to, and how many of its bytes are still free. */
  private int openPage;

  private int free = -1;

  @SuppressWarnings("UnusedVariable") // It keeps the JIT from dropping loads.
  private long prefetched;

  int size() {
    return count;
  }

  long heapBytes() {
    return pageBytes + HeapSize.of(pages) + HeapSize.of(spans) + index.heapBytes();
  }

  /** The most that it takes beyond {@link #heapBytes} while all these strings are added. */
  long growthBytes(int strings, long length) {
    long ints = (long) SPAN * (count + strings);
    long moreSpans = ints > spans.length ? HeapSize.ofArray(Integer.BYTES * 2 * ints) : 0;
    // G1 may round a long string up to twice its length.
    return 2 * length + moreSpans + index.growthBytes(count + strings);
  }

  /** Gives {@link HashIndex#NONE} to a string that it does not hold. */
  void find(ByteEntries entries, int[] wanted, int strings, int[] ids) {
    lookUp(entries, wanted, strings, ids, /* inserts= */ false);
  }

  void findOrInsert(ByteEntries entries, int[] wanted, int strings, int[] ids) {
    index.makeRoom(count + strings);
    lookUp(entries, wanted, strings, ids, /* inserts= */ true);
  }

  int length(int id) {
    return spans[SPAN * id + 2];
  }

  @Override
  public int copyTo(int id, ByteEntries entries) {
    return entries.addUnshared(pages[spans[SPAN * id]], spans[SPAN * id + 1], length(id));
  }

  private void lookUp(ByteEntries entries, int[] wanted, int strings, int[] ids, boolean inserts) {
    byte[] source = entries.bytes();
    int[] hashes = new int[strings];
    for (int i = 0; i < strings; i++) {
      hashes[i] = hash(source, entries.offsets()[wanted[i]], entries.length(wanted[i]));
    }
    prefetch(hashes);
    for (int i = 0; i < strings; i++) {
      int start = entries.offsets()[wanted[i]];
      int length = entries.length(wanted[i]);
      int slot = slotOf(hashes[i], source, start, length);
      if (inserts && index.idAt(slot) == HashIndex.NONE) {
        index.put(slot, hashes[i], count);
        append(source, start, length);
      }
      ids[wanted[i]] = index.idAt(slot);
    }
  }

  /** Reads what the probes will need in loops of their own, whose cache misses overlap. */
  private void prefetch(int[] hashes) {
    if (count == 0) {
      return;
    }
    long sum = 0;
    for (int hash : hashes) {
      sum += index.peek(hash);
    }
    int[] likely = new int[hashes.length];
    for (int i = 0; i < hashes.length; i++) {
      likely[i] = SPAN * Math.max(0, index.idAt(index.first(hashes[i])));
    }
    for (int span : likely) {
      sum += spans[span];
    }
    for (int span : likely) {
      sum += ByteStrings.touch(pages[spans[span]], spans[span + 1], spans[span + 2]);
    }
    prefetched += sum;
  }

  /** The slot that holds this string, or else the free one where it belongs. */
  private int slotOf(int hash, byte[] source, int start, int length) {
    int slot = index.first(hash);
    for (int id = index.idAt(slot); id != HashIndex.NONE; id = index.idAt(slot)) {
      int own = spans[SPAN * id + 1];
      byte[] page = pages[spans[SPAN * id]];
      if (Arrays.equals(page, own, own + length(id), source, start, start + length)) {
        break;
      }
      slot = index.next(slot, hash);
    }
    return slot;
  }

  private void append(byte[] source, int start, int length) {
    int page;
    int at = 0;
    if (length > MAX_SHARED_BYTES) {
      page = addPage(length);
    } else {
      if (length > free) {
        free = (int) Math.min(HeapSize.PAGE_BYTES, pageBytes + length + FIRST_PAGE_BYTES);
        openPage = addPage(free);
      }
      page = openPage;
      at = pages[page].length - free;
      free -= length;
    }
    System.arraycopy(source, start, pages[page], at, length);
    int span = SPAN * count++;
    if (span == spans.length) {
      spans = Arrays.copyOf(spans, 2 * span + SPAN);
    }
    spans[span] = page;
    spans[span + 1] = at;
    spans[span + 2] = length;
  }

  private int addPage(int length) {
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pageCount + 1);
    }
    pages[pageCount] = new byte[length];
    pageBytes += HeapSize.ofArray(length);
    return pageCount++;
  }

  private static int hash(byte[] source, int start, int length) {
    return (int) XXH64.hashUnsafeBytes(source, (long) BYTE_ARRAY_OFFSET + start, length, 0);
  }
}
