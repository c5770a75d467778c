package dev.faro.operator.join;

import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/**
 * One side's columns of the next batch of a join's output. Rows are listed first and copied
 * together, and not at all if they turn out to be the side's whole batch.
 */
final class PickedRows {
  /** The page of the side's current batch. */
  static final int BATCH = 0;

  /** The pages of the rows of one key that did not all lie in one batch. */
  static final int GROUP = 1;

  static final int SPILLED_GROUP = 2;

  private static final int NULLS = 3;

  private final TablePages pages;
  private final Selection selection = new Selection();
  private final Table copied;
  private Table batch;
  private boolean inBatchOrder = true;
  private long longRowBytes;

  PickedRows(List<DataType> types) {
    this.pages = new TablePages(types);
    this.copied = new Table(types);
    this.batch = new Table(types);
    pages.set(NULLS, Table.ofNulls(types));
  }

  /** Starts a new output. */
  void clear() {
    copied.clear();
    selection.clear();
    inBatchOrder = true;
    longRowBytes = 0;
  }

  /** Replaces a page. Call {@link #copy} before its rows change. */
  void setPage(int page, Table rows) {
    pages.set(page, rows);
    batch = page == BATCH ? rows : batch;
  }

  void add(int page, int row) {
    inBatchOrder &= page == BATCH && row == selection.count();
    longRowBytes += pages.longRowBytes(page, row);
    selection.add(page, row);
  }

  void addNulls() {
    add(NULLS, 0);
  }

  long longRowBytes() {
    return longRowBytes;
  }

  /** Copies the rows that have been listed. */
  void copy() {
    if (selection.count() > 0) {
      copied.gather(pages, selection);
      selection.clear();
      inBatchOrder = false;
    }
  }

  /** Returns all its rows, of which there must be one. */
  Table finish() {
    if (inBatchOrder && selection.count() == batch.rows()) {
      return batch;
    }
    copy();
    return copied;
  }

  long heapBytes() {
    return copied.heapBytes();
  }
}
