package dev.faro.exchange.read;

import dev.faro.column.BatchView;
import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import dev.faro.frame.FrameHeader;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** A reader's tables in the shapes that operators take. */
final class TableIterators {
  private TableIterators() {}

  static Iterator<ColumnarBatch> batches(ReduceReader reader) {
    return new Tables(reader, reader.spec().options().batchRows()).map(BatchView::of);
  }

  /** Each has fewer rows than two frames may. */
  static Iterator<Table> small(ReduceReader reader) {
    return new Tables(reader, Math.min(reader.spec().options().batchRows(), FrameHeader.MAX_ROWS));
  }

  private static final class Tables extends AbstractIterator<Table> {
    private final ReduceReader reader;
    private final int batchRows;
    private @Nullable Table pending;

    Tables(ReduceReader reader, int batchRows) {
      this.reader = reader;
      this.batchRows = batchRows;
    }

    @Override
    public boolean hasNext() {
      if (pending == null) {
        pending = reader.next(batchRows);
      }
      return pending != null;
    }

    @Override
    public Table next() {
      Table table = hasNext() ? pending : null;
      if (table == null) {
        throw new NoSuchElementException();
      }
      pending = null;
      return table;
    }
  }

  static final class Rows extends AbstractIterator<InternalRow> {
    private final ReduceReader reader;
    private @Nullable RowCursor cursor;
    private @Nullable Table table;

    Rows(ReduceReader reader) {
      this.reader = reader;
      this.cursor = new RowCursor(reader.spec().schema().size());
    }

    @Override
    public boolean hasNext() {
      RowCursor rows = cursor;
      if (rows != null && (table == null || !rows.hasNext(table))) {
        table = null;
        rows.rewind();
        table = reader.next();
        // Spark's operators keep their input until the task ends, and the cursor would keep a row.
        cursor = table == null ? null : rows;
      }
      return table != null;
    }

    @Override
    public InternalRow next() {
      if (!hasNext() || cursor == null || table == null) {
        throw new NoSuchElementException();
      }
      return cursor.next(table);
    }
  }
}
