package dev.faro.encoding.arrow;

import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a column, perhaps with gaps between them. Arrow gives a null struct a row in each
 * field and a column does not, so the fields' rows differ between the two.
 */
public final class RowSelection {
  /** Stands where Arrow has a row and the column has none. */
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
   * The first row, and below the one after the last, of ascending picks that have no {@link #GAP}.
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
