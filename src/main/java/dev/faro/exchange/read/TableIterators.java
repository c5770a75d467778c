package dev.faro.exchange.read;

import dev.faro.column.BatchView;
import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/** A reader's tables in the two shapes that Spark's operators take. */
final class TableIterators {
  private TableIterators() {}

  static final class Batches extends AbstractIterator<ColumnarBatch> {
    private final ReduceReader reader;
    private @Nullable Table pending;

    Batches(ReduceReader reader) {
      this.reader = reader;
    }

    @Override
    public boolean hasNext() {
      if (pending == null) {
        pending = reader.next();
      }
      return pending != null;
    }

    @Override
    public ColumnarBatch next() {
      Table table = hasNext() ? pending : null;
      if (table == null) {
        throw new NoSuchElementException();
      }
      pending = null;
      return BatchView.of(table);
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
