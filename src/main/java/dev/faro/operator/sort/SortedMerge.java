package dev.faro.operator.sort;

import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.TableStream;
import dev.faro.operator.key.SortKey;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs into one. Of rows that tie, those of an earlier run come first. */
final class SortedMerge implements TableStream {
  /** The position in one run. Its number is also its table's page. */
  private static final class Cursor {
    final TableStream run;
    final int number;
    int rows;
    int row;
    long prefix;

    Cursor(TableStream run, int number) {
      this.run = run;
      this.number = number;
    }
  }

  private final List<? extends TableStream> runs;
  private final SortKey[] keys;
  private final TablePages pages;
  private final Selection selection = new Selection();
  private final Table empty;
  private Table output;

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
      Cursor cursor = new Cursor(runs.get(number), number);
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

  /** Stops referring to the table that it last returned. */
  void dropOutput() {
    output = new Table(empty.types());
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
    output.clear();
    selection.clear();
    long bytes = 0;
    while (size > 0
        && output.rows() + selection.count() < Selection.CAPACITY
        && bytes < TablePages.GATHER_BYTES) {
      Cursor smallest = heap[0];
      Table alone = pages.veryLongRow(smallest.number);
      if (alone != null && output.rows() + selection.count() > 0) {
        break;
      } else if (alone != null) {
        // Only the consumer now refers to the row, and can drop it once it has a copy of its own.
        pages.set(smallest.number, empty);
        lent = true;
        return alone;
      }
      bytes += pages.longRowBytes(smallest.number, smallest.row);
      selection.add(smallest.number, smallest.row++);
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
    Table table = cursor.run.next();
    pages.set(cursor.number, table == null ? empty : table);
    if (table == null) {
      return false;
    }
    cursor.row = 0;
    cursor.rows = table.rows();
    cursor.prefix = prefixOf(cursor);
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
