package dev.faro.column;

import dev.faro.util.Thresholds;
import org.jspecify.annotations.Nullable;

/**
 * A selection vector, which lists the rows that a {@linkplain Table#gather gather} copies, each as
 * a page and a row within it.
 */
public final class Selection {
  /** So many gathered rows stay in the processor's cache until they are used. */
  public static final int CAPACITY = Thresholds.of(1024, 7);

  /** From this average length, runs of neighboring rows are copied faster than single rows. */
  private static final int MIN_RUN_ROWS = Thresholds.of(12, 2);

  final int[] pages = new int[CAPACITY];
  final int[] rows = new int[CAPACITY];
  int count;

  private final int[] starts = new int[CAPACITY];
  private final int[] lengths = new int[CAPACITY];
  private @Nullable Selection nested;

  /** How many runs of neighboring rows its first {@link #countedRows} rows make. */
  private int runs;

  private int countedRows;

  public int count() {
    return count;
  }

  public boolean isFull() {
    return count == CAPACITY;
  }

  /** The selection must not be full. */
  public void add(int page, int row) {
    pages[count] = page;
    rows[count++] = row;
  }

  public void clear() {
    count = 0;
    runs = 0;
    countedRows = 0;
  }

  /** Whether it is mostly long runs of neighboring rows, as it is when few rows are dropped. */
  boolean hasLongRuns() {
    while (countedRows < count && runs * MIN_RUN_ROWS <= count) {
      countedRows = endOfRun(countedRows);
      runs++;
    }
    return runs * MIN_RUN_ROWS <= count;
  }

  /** The position after the run of neighboring rows that starts at this one. */
  int endOfRun(int start) {
    int end = start + 1;
    while (end < count && rows[end] == rows[end - 1] + 1 && pages[end] == pages[start]) {
      end++;
    }
    return end;
  }

  /** Scratch space for the column that is being gathered. */
  int[] starts() {
    return starts;
  }

  /** More scratch space for the column that is being gathered. */
  int[] lengths() {
    return lengths;
  }

  /** An empty selection for the children of that column. */
  Selection nested() {
    if (nested == null) {
      nested = new Selection();
    }
    nested.clear();
    return nested;
  }
}
