package dev.faro.operator.aggregate;

import dev.faro.column.PagedColumn;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import java.io.Serializable;

/**
 * An aggregate function whose merged buffer is that of one of its group's rows, and so may hold
 * values of any type and length.
 *
 * @param value the column of the function's result
 * @param criterion the column that decides: a flag that the value is set, or what is compared. It
 *     is the value itself for {@code min} and {@code max}.
 */
public record RowPick(Kind kind, int value, int criterion) implements Serializable {
  /** Spark's functions of the same names. */
  public enum Kind {
    FIRST,
    LAST,
    MIN,
    MAX,
    MIN_BY,
    MAX_BY
  }

  /** Chooses among a range of the rows of a {@link GroupedRows}. */
  interface Chooser {
    int choose(int from, int to);
  }

  Chooser chooserFor(GroupedRows rows) {
    PagedColumn column = rows.column(criterion);
    return switch (kind) {
      case FIRST -> (from, to) -> firstSet(column, from, to - 1, 1);
      case LAST -> (from, to) -> firstSet(column, to - 1, from, -1);
      case MIN, MAX, MIN_BY, MAX_BY -> {
        boolean largest = kind == Kind.MAX || kind == Kind.MAX_BY;
        SortKey order = new SortKey(criterion, KeyEncoder.of(rows.type(criterion)), largest, false);
        yield (from, to) -> best(column, order, from, to);
      }
    };
  }

  private static int firstSet(PagedColumn flags, int start, int end, int step) {
    int row = start;
    while (row != end && flags.intAt(GroupedRows.pageOf(row), GroupedRows.positionOf(row)) == 0) {
      row += step;
    }
    return row;
  }

  /** Of equal values, Spark's {@code min} keeps the first, and its {@code min_by} the last. */
  private int best(PagedColumn column, SortKey order, int from, int to) {
    int winsBelow = kind == Kind.MIN_BY || kind == Kind.MAX_BY ? 1 : 0;
    int best = GroupedRows.NULLS;
    for (int row = from; row < to; row++) {
      int page = GroupedRows.pageOf(row);
      int position = GroupedRows.positionOf(row);
      if (!column.isNull(page, position)
          && (best == GroupedRows.NULLS
              || order.compare(
                      column,
                      page,
                      position,
                      GroupedRows.pageOf(best),
                      GroupedRows.positionOf(best))
                  < winsBelow)) {
        best = row;
      }
    }
    return best;
  }
}
