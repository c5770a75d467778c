package dev.faro.encoding.arrow;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A selection vector that says which rows to copy between an Arrow vector and one of Faro's
 * columns. It is either a range or a list of row numbers.
 *
 * <p>The row numbers of a struct's fields differ between the two: Arrow has a row in each field for
 * a null struct, and Faro's columns do not.
 */
public final class RowSelection {
  /** The row number that stands for a null which has no row in the source. */
  public static final int GAP = -1;

  private final int from;
  private final int count;
  private final int @Nullable [] rows;

  private RowSelection(int from, int count, int @Nullable [] rows) {
    this.from = from;
    this.count = count;
    this.rows = rows;
  }

  public static RowSelection range(int from, int count) {
    return new RowSelection(from, count, null);
  }

  public static RowSelection of(IntStream rows) {
    int[] all = rows.toArray();
    return new RowSelection(0, all.length, all);
  }

  public int count() {
    return count;
  }

  public boolean isRange() {
    return rows == null;
  }

  public int row(int i) {
    return rows == null ? from + i : rows[i];
  }

  /**
   * Returns the first row, as {@link #end} returns the one after the last. Both need an ascending
   * selection without a {@link #GAP}.
   */
  public int start() {
    return count == 0 ? from : row(0);
  }

  long end() {
    return count == 0 ? from : row(count - 1) + 1L;
  }

  public IntStream rows() {
    return IntStream.range(0, count).map(this::row);
  }

  public RowSelection where(IntPredicate rowIsWanted) {
    return of(rows().filter(rowIsWanted));
  }
}
