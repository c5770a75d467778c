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

  /** Ends its use, and returns its last row, which keeps its values and lets go of its block. */
  public UnsafeRow end() {
    return view.detach();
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
