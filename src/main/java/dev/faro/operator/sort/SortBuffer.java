package dev.faro.operator.sort;

import dev.faro.column.PagedColumn;
import dev.faro.column.PagedTable;
import dev.faro.column.Table;
import dev.faro.memory.HeapSize;
import dev.faro.operator.key.SortKey;
import dev.faro.util.Thresholds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** The rows of a sort that are in memory. It is filled, sorted once, and then drained. */
final class SortBuffer {
  /** A smaller table stays in the processor's cache, in whatever order it is read. */
  private static final long MIN_ARRANGED_BYTES = Thresholds.of(4 << 20, 1 << 10);

  private final PagedTable table;
  private final List<SortKey> keys;
  private final @Nullable IntPredicate filter;
  private int @Nullable [] order;
  private int drained;

  /**
   * @param filter see {@link GroupStep#newRunFilter}
   */
  SortBuffer(List<DataType> types, List<SortKey> keys, @Nullable IntPredicate filter) {
    this.filter = filter;
    this.table = new PagedTable(types);
    this.keys = keys;
  }

  void addPage(Table batch, int from, int to) {
    table.addPage(batch, from, to);
  }

  boolean isFull() {
    return table.isFull();
  }

  /** The number of rows that have been neither drained nor dropped by the filter. */
  int rows() {
    return (order == null ? table.rows() : order.length) - drained;
  }

  /** Until it is sorted, this includes the arrays that sorting it will take. */
  long heapBytes() {
    return table.heapBytes()
        + HeapSize.ofArray((long) Integer.BYTES * table.rows())
        + (order == null ? RadixSort.heapBytes(table.rows()) : 0)
        + (order == null && filter != null ? HeapSize.ofArray(table.rows()) : 0);
  }

  long longestRowBytes() {
    return table.longestRowBytes();
  }

  /** Does nothing the second time. */
  void sort() {
    if (order != null) {
      return;
    }
    int[] ids = table.ids();
    if (filter == null) {
      RadixSort.sort(ids, levels(), null);
      order = ids;
    } else {
      order = sortAndFilter(ids, filter);
    }
    // Arranging moves every row, which does not pay if the filter has dropped most of them.
    if (table.heapBytes() >= MIN_ARRANGED_BYTES && order.length >= table.rows() / 2) {
      table.arrange(order);
    }
  }

  /** Returns the next rows in order, usually in the given table. At least one must be left. */
  Table drain(Table spare) {
    Table batch = table.gather(Objects.requireNonNull(order), drained, spare);
    drained += batch.rows();
    return batch;
  }

  private int[] sortAndFilter(int[] ids, IntPredicate keeps) {
    List<RadixSort.Level> levels = levels();
    byte[] equalLevels = new byte[ids.length];
    RadixSort.sort(ids, levels, equalLevels);
    int[] keysWithin = new int[levels.size() + 1];
    for (int level = 0; level < levels.size(); level++) {
      keysWithin[level + 1] = keysWithin[level] + (levels.get(level) instanceof Values ? 1 : 0);
    }
    int kept = 0;
    for (int i = 0; i < ids.length; i++) {
      if (keeps.test(keysWithin[equalLevels[i]])) {
        ids[kept++] = ids[i];
      }
    }
    return Arrays.copyOf(ids, kept);
  }

  private List<RadixSort.Level> levels() {
    List<RadixSort.Level> levels = new ArrayList<>();
    for (SortKey key : keys) {
      PagedColumn column = table.column(key.ordinal());
      if (column.hasNulls()) {
        levels.add(new Nulls(key, column));
      }
      levels.add(new Values(key, column));
    }
    return levels;
  }

  private record Nulls(SortKey key, PagedColumn column) implements RadixSort.Level {
    @Override
    public void load(int[] ids, long[] words, int from, int to, int depth) {
      for (int i = from; i < to; i++) {
        words[i] = key.nullWord(column, PagedTable.pageOf(ids[i]), PagedTable.rowOf(ids[i]));
      }
    }

    @Override
    public boolean continues(long word, int depth) {
      return false;
    }
  }

  private record Values(SortKey key, PagedColumn column) implements RadixSort.Level {
    @Override
    public void load(int[] ids, long[] words, int from, int to, int depth) {
      for (int i = from; i < to; i++) {
        words[i] = key.word(column, PagedTable.pageOf(ids[i]), PagedTable.rowOf(ids[i]), depth);
      }
    }

    @Override
    public boolean continues(long word, int depth) {
      return key.hasNextWord(word, depth);
    }
  }
}
