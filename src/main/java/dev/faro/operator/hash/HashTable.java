package dev.faro.operator.hash;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Table;
import dev.faro.memory.HeapSize;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.RowEncoder;
import dev.faro.operator.key.RowLayout;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * A hash table of rows, which looks up a whole batch at a time by its leading columns. It keeps the
 * first row of each key as words in a {@link RowLayout}, and numbers these entries from zero. Two
 * nulls are equal. It is filled, and may then be drained.
 */
public final class HashTable {
  private static final int PAGE_BITS = Thresholds.of(8, 2);
  private static final int PAGE_ENTRIES = 1 << PAGE_BITS;

  /** So many rows stay in the processor's cache from one pass over them to the next. */
  private static final int BLOCK_ROWS = Thresholds.of(256, 5);

  private static final int DRAIN_ROWS = Thresholds.of(1024, 7);
  private static final int DRAIN_STRING_BYTES = Thresholds.of(256 << 10, 32);
  private static final long[] DRAINED = {};

  private final RowLayout layout;
  private final int width;
  private final int[] stringFields;
  private final BytesDictionary strings = new BytesDictionary();
  private HashIndex index = new HashIndex();
  private long[][] pages = new long[0][];
  private int entries;
  private int drained;

  // The block of rows that is being looked up.
  private final long[] block;
  private final int[] hashes = new int[BLOCK_ROWS];
  private final int[] ids = new int[BLOCK_ROWS];
  private final long[] prefetched = new long[BLOCK_ROWS];

  public HashTable(RowLayout layout) {
    this.layout = layout;
    this.width = layout.width();
    this.stringFields =
        IntStream.range(0, layout.types().size())
            .filter(field -> layout.encoder(field) == KeyEncoder.BYTES)
            .toArray();
    this.block = new long[BLOCK_ROWS * width];
  }

  /** The number of entries that have not been drained. */
  public int size() {
    return entries - drained;
  }

  /** The number of distinct strings in its entries. */
  public int distinctStrings() {
    return strings.size();
  }

  public long heapBytes() {
    int livePages = pagesFor(entries) - (drained >>> PAGE_BITS);
    return pageBytes(livePages) + HeapSize.of(pages) + index.heapBytes() + strings.heapBytes();
  }

  /** The most that it takes beyond {@link #heapBytes} while this batch is inserted. */
  public long growthBytes(Table batch) {
    int count = 0;
    long length = 0;
    for (int field : stringFields) {
      ByteEntries text = ((BytesColumn) batch.columns().get(field)).entries();
      count += text.count();
      length += text.offsets()[text.count()];
    }
    return pageBytes(pagesFor(batch.rows()))
        + index.growthBytes(entries + batch.rows())
        + strings.growthBytes(count, length);
  }

  /** Starts to look up the rows of a batch, and changes nothing. */
  public Lookup find(Table batch) {
    return new Lookup(batch, strings::find, /* inserts= */ false);
  }

  /** Starts to look up the rows of a batch. A row that is not found becomes a new entry. */
  public Lookup findOrInsert(Table batch) {
    index.makeRoom(entries + batch.rows());
    return new Lookup(batch, strings::findOrInsert, /* inserts= */ true);
  }

  /** The array that holds an entry. The caller may change the fields that are not keys. */
  public long[] wordsOf(int id) {
    return pages[id >>> PAGE_BITS];
  }

  /** Where an entry starts in {@link #wordsOf}. */
  public int startOf(int id) {
    return (id & (PAGE_ENTRIES - 1)) * width;
  }

  /**
   * Moves the oldest entries to a table, as many as make a batch, and frees the pages that this
   * empties. Nothing can be looked up afterwards.
   */
  public void drainTo(Table target) {
    if (drained == 0) {
      index = new HashIndex();
    }
    int end = Math.min(entries, drained + DRAIN_ROWS);
    long stringBytes = 0;
    for (int id = drained; stringFields.length > 0 && id < end; id++) {
      stringBytes += stringBytesOf(id);
      end = stringBytes >= DRAIN_STRING_BYTES ? id + 1 : end;
    }
    while (drained < end) {
      int page = drained >>> PAGE_BITS;
      int count = Math.min(end, (page + 1) << PAGE_BITS) - drained;
      RowEncoder.decode(layout, pages[page], startOf(drained), count, strings, target);
      drained += count;
      if (startOf(drained) == 0) {
        pages[page] = DRAINED;
      }
    }
  }

  /** The lookup of one batch, which proceeds a block of rows at a time and in their order. */
  public final class Lookup {
    private final RowEncoder encoder;
    private final int rows;
    private final boolean inserts;
    private int first;
    private int count;

    private Lookup(Table batch, RowEncoder.StringIds stringIds, boolean inserts) {
      this.encoder = new RowEncoder(layout, batch, stringIds);
      this.rows = batch.rows();
      this.inserts = inserts;
    }

    /** Looks up the next block, or returns false after the last. */
    public boolean nextBlock() {
      first += count;
      count = Math.min(BLOCK_ROWS, rows - first);
      encoder.encode(first, count, block);
      for (int row = 0; row < count; row++) {
        hashes[row] = layout.hashKeys(block, row * width);
      }
      prefetch(count);
      for (int row = 0; row < count; row++) {
        ids[row] = probe(row * width, hashes[row], inserts);
      }
      return count > 0;
    }

    /** The position of the block's first row in the batch. */
    public int firstRow() {
      return first;
    }

    /** The number of rows in the block. */
    public int rowCount() {
      return count;
    }

    /** The entry that a row of the block matched, or a negative number if none had its keys. */
    public int match(int row) {
      return ids[row];
    }

    /** The rows of the block, end to end in the table's layout. */
    public long[] words() {
      return block;
    }
  }

  /** Reads what the probes will need in loops of their own, whose cache misses overlap. */
  private void prefetch(int count) {
    if (entries == 0) {
      return;
    }
    for (int row = 0; row < count; row++) {
      prefetched[row] = index.peek(hashes[row]);
    }
    for (int row = 0; row < count; row++) {
      int id = Math.max(0, index.idAt(index.first(hashes[row])));
      long[] page = wordsOf(id);
      prefetched[row] = page[startOf(id)] + page[startOf(id) + width - 1];
    }
  }

  private int probe(int at, int hash, boolean inserts) {
    int slot = index.first(hash);
    for (int id = index.idAt(slot); id != HashIndex.NONE; id = index.idAt(slot)) {
      if (layout.haveEqualKeys(wordsOf(id), startOf(id), block, at)) {
        return id;
      }
      slot = index.next(slot, hash);
    }
    if (inserts) {
      index.put(slot, hash, entries);
      append(at);
    }
    return HashIndex.NONE;
  }

  private void append(int at) {
    if (startOf(entries) == 0) {
      int page = entries >>> PAGE_BITS;
      if (page == pages.length) {
        pages = Arrays.copyOf(pages, 2 * page + 1);
      }
      pages[page] = new long[PAGE_ENTRIES * width];
    }
    System.arraycopy(block, at, wordsOf(entries), startOf(entries), width);
    entries++;
  }

  private long stringBytesOf(int id) {
    long[] words = wordsOf(id);
    int start = startOf(id);
    long bytes = 0;
    for (int field : stringFields) {
      boolean isNull = (words[start] >>> field & 1) != 0;
      bytes += isNull ? 0 : strings.length((int) words[start + layout.offset(field)]);
    }
    return bytes;
  }

  private static int pagesFor(int entries) {
    return (entries + PAGE_ENTRIES - 1) >>> PAGE_BITS;
  }

  private long pageBytes(int pageCount) {
    return pageCount * HeapSize.ofArray((long) Long.BYTES * PAGE_ENTRIES * width);
  }
}
