package dev.faro.operator.sort;

import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.TableStream;
import dev.faro.operator.key.SortKey;
import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs into one. Of rows that tie, those of an earlier run come first. */
final class SortedMerge implements TableStream {
  private static final int BATCH_BYTES = Thresholds.of(1 << 20, 512);

  /** Shorter rows are not counted, since a full batch of them is small enough. */
  private static final int LONG_ROW_BYTES = BATCH_BYTES / Selection.CAPACITY;

  /** The position in one run. Its number is also its table's page. */
  private static final class Cursor {
    final TableStream run;
    final int number;
    int rows;
    int row;
    long prefix;
    Table table;

    /** The size of each row, kept only for a table that may have a long row. */
    int @Nullable [] rowBytes;

    Cursor(TableStream run, int number, Table table) {
      this.table = table;
      this.run = run;
      this.number = number;
    }
  }

  private final List<? extends TableStream> runs;
  private final SortKey[] keys;
  private final TablePages pages;
  private final Selection selection = new Selection();
  private final Table empty;
  private final Table output;

  /** A binary heap with the smallest row first. */
  private final Cursor[] heap;

  private int size;

  /** Whether the smallest run's own table was the last output, and so has been consumed. */
  private boolean lent;

  /** It reads the first table of each run. */
  SortedMerge(List<? extends TableStream> runs, List<DataType> types, List<SortKey> keys)
      throws IOException {
    this.runs = runs;
    this.keys = keys.toArray(SortKey[]::new);
    this.pages = new TablePages(types);
    this.empty = new Table(types);
    this.output = new Table(types);
    this.heap = new Cursor[runs.size()];
    for (int number = 0; number < heap.length; number++) {
      Cursor cursor = new Cursor(runs.get(number), number, empty);
      if (refill(cursor)) {
        heap[size++] = cursor;
      }
    }
    for (int parent = size / 2 - 1; parent >= 0; parent--) {
      siftDown(parent);
    }
  }

  /** The heap that it holds, without the tables of its runs. */
  long heapBytes() {
    return output.heapBytes();
  }

  @Override
  public @Nullable Table next() throws IOException {
    if (lent && size > 0) {
      lent = false;
      refillSmallest();
      siftDown(0);
    }
    if (size == 0) {
      return null;
    }
    output.clearKeeping(8L * BATCH_BYTES);
    selection.clear();
    long bytes = 0;
    while (size > 0
        && output.rows() + selection.count() < Selection.CAPACITY
        && bytes < BATCH_BYTES) {
      Cursor smallest = heap[0];
      long rowBytes = smallest.rowBytes == null ? 0 : smallest.rowBytes[smallest.row];
      if (rowBytes > BATCH_BYTES && output.rows() + selection.count() > 0) {
        break;
      } else if (rowBytes > BATCH_BYTES && smallest.rows == 1) {
        lent = true;
        return smallest.table;
      }
      selection.add(smallest.number, smallest.row++);
      bytes += rowBytes;
      if (smallest.row < smallest.rows) {
        smallest.prefix = prefixOf(smallest);
      } else {
        // The selected rows are copied before their table is overwritten.
        output.gather(pages, selection);
        selection.clear();
        refillSmallest();
      }
      siftDown(0);
    }
    output.gather(pages, selection);
    return output;
  }

  @Override
  public void close() {
    size = 0;
    runs.forEach(TableStream::close);
  }

  private void refillSmallest() throws IOException {
    if (!refill(heap[0])) {
      heap[0] = heap[--size];
    }
  }

  private boolean refill(Cursor cursor) throws IOException {
    // The pages must not keep the arrays of a very long row while the next one is read.
    pages.set(cursor.number, empty);
    cursor.table = empty;
    Table table = cursor.run.next();
    if (table == null) {
      return false;
    }
    pages.set(cursor.number, table);
    cursor.row = 0;
    cursor.rows = table.rows();
    cursor.prefix = prefixOf(cursor);
    cursor.table = table;
    cursor.rowBytes = table.maxRowBytes() > LONG_ROW_BYTES ? table.gatheredRowBytes() : null;
    return true;
  }

  private long prefixOf(Cursor cursor) {
    return keys[0].prefix(pages.column(keys[0].ordinal()), cursor.number, cursor.row);
  }

  private void siftDown(int from) {
    Cursor moved = heap[from];
    int at = from;
    for (int child = 2 * at + 1; child < size; child = 2 * at + 1) {
      if (child + 1 < size && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (!precedes(heap[child], moved)) {
        break;
      }
      heap[at] = heap[child];
      heap[child] = moved;
      at = child;
    }
  }

  private boolean precedes(Cursor left, Cursor right) {
    if (left.prefix != right.prefix) {
      return left.prefix < right.prefix;
    }
    for (SortKey key : keys) {
      int order =
          key.compare(pages.column(key.ordinal()), left.number, left.row, right.number, right.row);
      if (order != 0) {
        return order < 0;
      }
    }
    return left.number < right.number;
  }
}
