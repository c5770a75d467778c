package dev.faro.operator.aggregate;

import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.Table;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;

/** The groups that are in memory, in the order of their arrival. It is filled, and then emptied. */
final class HashTable {
  private static final int PAGE_BITS = Thresholds.of(8, 2);
  private static final int PAGE_GROUPS = 1 << PAGE_BITS;

  /** So many rows stay in the cache from one pass over them to the next. */
  private static final int BLOCK_ROWS = Thresholds.of(256, 5);

  private static final long MIX = 0x9E3779B97F4A7C15L;
  private static final long[] TAKEN = {};

  private final RowLayout layout;
  private final Consumer<InternalRow> merge;
  private final BytesDictionary texts = new BytesDictionary();
  private final BufferPair pair;
  private final long[] block;
  private final int[] hashes = new int[BLOCK_ROWS];
  private final long[] seen = new long[BLOCK_ROWS];
  private HashIndex slots = new HashIndex();
  private long[][] pages = new long[0][];
  private int groups;
  private int taken;

  /**
   * @param merge is given a group's fields and then a row's, and sets the group's buffers
   */
  HashTable(RowLayout layout, Consumer<InternalRow> merge) {
    this.layout = layout;
    this.merge = merge;
    this.pair = BufferPair.forMerging(layout);
    this.block = new long[BLOCK_ROWS * layout.width];
  }

  /** Those not yet taken. */
  int groups() {
    return groups - taken;
  }

  /** The more of its groups and its strings. */
  int ids() {
    return Math.max(groups, texts.count());
  }

  long bytes() {
    return pageBytes(groups()) + slots.bytes() + texts.bytes();
  }

  /** The most that adding this batch can take, with what is held. */
  long bytesWith(Table batch) {
    int strings = 0;
    long length = 0;
    for (Column column : batch.columns()) {
      if (column instanceof BytesColumn text) {
        strings += text.entries().count();
        length += text.entries().offsets()[text.entries().count()];
      }
    }
    int most = groups + batch.rows();
    return pageBytes(most) + slots.bytesWith(most) + texts.bytesWith(strings, length);
  }

  void add(Table batch) {
    slots.makeRoom(groups + batch.rows());
    RowEncoder loader = new RowEncoder(layout, texts, batch);
    for (int from = 0; from < batch.rows(); from += BLOCK_ROWS) {
      int count = Math.min(BLOCK_ROWS, batch.rows() - from);
      loader.load(from, count, block);
      hashKeys(count);
      fetchAhead(count);
      for (int row = 0; row < count; row++) {
        add(row * layout.width, hashes[row]);
      }
    }
  }

  /** Gives up its next few groups, each valid until the next. There must be one. */
  Iterator<InternalRow> take() {
    if (taken == 0) {
      slots = new HashIndex();
    }
    int page = taken >>> PAGE_BITS;
    int limit = Math.min(PAGE_GROUPS, groups - (page << PAGE_BITS)) * layout.width;
    TakenGroups next = new TakenGroups(layout, texts, pages[page], startOf(taken), limit);
    taken += next.remaining();
    if (startOf(taken) == 0) {
      pages[page] = TAKEN;
    }
    return next;
  }

  private void hashKeys(int count) {
    for (int row = 0; row < count; row++) {
      int at = row * layout.width;
      long hash = block[at] & layout.keyBits;
      for (int word = 1; word < layout.keysEnd; word++) {
        hash = (Long.rotateLeft(hash * MIX, 31) ^ block[at + word]) * MIX;
        hash ^= hash >>> Integer.SIZE;
      }
      hashes[row] = (int) ((hash * MIX) >>> Integer.SIZE);
    }
  }

  /** Reads what the rows will need in loops of their own, whose cache misses overlap. */
  private void fetchAhead(int count) {
    if (groups == 0) {
      return;
    }
    for (int row = 0; row < count; row++) {
      seen[row] = slots.peek(hashes[row]);
    }
    for (int row = 0; row < count; row++) {
      int group = Math.max(0, slots.idAt(slots.first(hashes[row])));
      long[] page = pageOf(group);
      seen[row] = page[startOf(group)] + page[startOf(group) + layout.width - 1];
    }
  }

  private void add(int at, int hash) {
    int slot = slots.first(hash);
    for (int group = slots.idAt(slot); group != HashIndex.NONE; group = slots.idAt(slot)) {
      long[] page = pageOf(group);
      if (hasSameKeys(page, startOf(group), at)) {
        if (layout.hasBuffers()) {
          pair.pointTo(page, startOf(group));
          pair.followWith(block, at);
          merge.accept(pair);
        }
        return;
      }
      slot = slots.next(slot, hash);
    }
    slots.put(slot, hash, groups);
    append(at);
  }

  private boolean hasSameKeys(long[] page, int start, int at) {
    long difference = (page[start] ^ block[at]) & layout.keyBits;
    for (int word = 1; word < layout.keysEnd; word++) {
      difference |= page[start + word] ^ block[at + word];
    }
    return difference == 0;
  }

  private void append(int at) {
    if (startOf(groups) == 0) {
      int page = groups >>> PAGE_BITS;
      if (page == pages.length) {
        pages = Arrays.copyOf(pages, 2 * page + 1);
      }
      pages[page] = new long[PAGE_GROUPS * layout.width];
    }
    System.arraycopy(block, at, pageOf(groups), startOf(groups), layout.width);
    groups++;
  }

  private long[] pageOf(int group) {
    return pages[group >>> PAGE_BITS];
  }

  private int startOf(int group) {
    return (group & (PAGE_GROUPS - 1)) * layout.width;
  }

  private long pageBytes(int count) {
    return ((long) count + PAGE_GROUPS) * layout.width * Long.BYTES;
  }
}
