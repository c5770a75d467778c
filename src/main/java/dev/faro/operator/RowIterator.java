package dev.faro.operator;

import dev.faro.column.BatchView;
import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import dev.faro.shim.Scala;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/**
 * Gives a stream of Faro's columnar batches to Spark as rows. Each row is valid until the next is
 * asked for.
 */
public final class RowIterator extends AbstractIterator<InternalRow> implements AutoCloseable {
  private static final int LONG_ROW_BYTES = 64 << 10;

  private final boolean unsafeRows;
  private @Nullable TableStream tables;
  private @Nullable Table table;
  private @Nullable RowCursor cursor;
  private @Nullable ColumnarBatch view;

  /** It matters only while one of Spark's operators holds it. */
  private WeakReference<@Nullable UnsafeRow> lastRow = new WeakReference<>(null);

  private int nextRow;
  private int rowCount;

  private RowIterator(TableStream tables, boolean unsafeRows) {
    this.tables = tables;
    this.unsafeRows = unsafeRows;
  }

  /** Builds {@code UnsafeRow}s, which is what Spark's operators expect of a plan node. */
  public static RowIterator ofUnsafeRows(TableStream tables) {
    return new RowIterator(tables, /* unsafeRows= */ true);
  }

  /** Gives views of flat columns, which copy nothing, to code that only calls a row's getters. */
  public static RowIterator ofViews(TableStream tables) {
    return new RowIterator(tables, /* unsafeRows= */ false);
  }

  @Override
  public boolean hasNext() {
    return nextRow < rowCount || nextTable();
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    int row = nextRow++;
    if (view != null) {
      return view.getRow(row);
    }
    InternalRow built = Objects.requireNonNull(cursor).next(Objects.requireNonNull(table));
    if (nextRow == rowCount) {
      // A very long row is a table of its own, and would otherwise be held twice.
      table = null;
    }
    return built;
  }

  /** Gives up the table that it is reading, and returns a copy of its unread rows, if any. */
  public @Nullable Table takeUnread() {
    Table unread = null;
    if (table != null && nextRow < rowCount) {
      unread = new Table(table.types());
      unread.appendRange(table, nextRow, rowCount - nextRow);
    }
    dropTable();
    return unread;
  }

  /**
   * Spark's operators keep their input until the task ends, so this drops every reference. The last
   * row stays valid, since an operator may still compute from it.
   */
  @Override
  public void close() {
    dropTable();
    TableStream open = tables;
    tables = null;
    if (open != null) {
      open.close();
    }
  }

  /** Makes every field of the last row of a closed read null, if that frees much memory. */
  public void dropLongLastRow() {
    UnsafeRow row = lastRow.get();
    if (row != null && row.getSizeInBytes() > LONG_ROW_BYTES) {
      int bytes =
          UnsafeRow.calculateBitSetWidthInBytes(row.numFields()) + Long.BYTES * row.numFields();
      row.pointTo(new byte[bytes], bytes);
      IntStream.range(0, row.numFields()).forEach(row::setNullAt);
    }
  }

  private void dropTable() {
    if (cursor != null) {
      lastRow = new WeakReference<>(cursor.end());
    }
    table = null;
    cursor = null;
    view = null;
    rowCount = 0;
  }

  private boolean nextTable() {
    Table next;
    try {
      next = tables == null ? null : tables.next();
    } catch (IOException e) {
      throw Scala.raise(e);
    }
    if (next == null) {
      close();
      return false;
    }
    if (!unsafeRows) {
      view = BatchView.of(next);
    } else if (cursor == null) {
      cursor = new RowCursor(next.types().size());
    } else {
      cursor.rewind();
    }
    table = next;
    nextRow = 0;
    rowCount = next.rows();
    return true;
  }
}
