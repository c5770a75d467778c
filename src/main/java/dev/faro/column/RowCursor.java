package dev.faro.column;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Reads the rows of one table as {@code UnsafeRow}s, which it builds a block at a time. */
public final class RowCursor {
  private final RowView view;
  private int next;
  private int blockStart;
  private int blockEnd;

  public RowCursor(int fields) {
    this.view = new RowView(fields);
  }

  /** Returns to the first row, for a table with new contents. */
  public void rewind() {
    next = 0;
    blockEnd = 0;
  }

  /**
   * Ends its use. The last row, which Spark's join keeps until its task ends, lets go of its block.
   *
   * @param lastRowValid whether that row must keep its values
   */
  public void end(boolean lastRowValid) {
    view.detach(lastRowValid);
  }

  public boolean hasNext(Table table) {
    return next < table.rows();
  }

  /** Valid until the next call. */
  public UnsafeRow next(Table table) {
    if (next == blockEnd) {
      blockStart = next;
      blockEnd = next + view.load(table, next, table.rows());
    }
    return view.loaded(next++ - blockStart);
  }
}
