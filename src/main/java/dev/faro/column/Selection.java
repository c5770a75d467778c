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

  final int[] pages = new int[CAPACITY];
  final int[] rows = new int[CAPACITY];
  int count;

  private final int[] starts = new int[CAPACITY];
  private final int[] lengths = new int[CAPACITY];
  private @Nullable Selection nested;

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
