package dev.faro.exchange.read;

import dev.faro.column.BatchView;
import dev.faro.column.RowView;
import dev.faro.column.Table;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/** A reader's tables in the two shapes that Spark's operators take. */
public final class TableIterators {
  private TableIterators() {}

  public static final class Batches extends AbstractIterator<ColumnarBatch> {
    private final ReduceReader reader;
    private @Nullable Table pending;

    public Batches(ReduceReader reader) {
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

  public static final class Rows extends AbstractIterator<InternalRow> {
    private final ReduceReader reader;
    private final int fields;
    private RowView view;
    private @Nullable Table table;
    private int next;
    private int blockStart;
    private int blockEnd;

    public Rows(ReduceReader reader, int fields) {
      this.reader = reader;
      this.fields = fields;
      this.view = new RowView(fields);
    }

    @Override
    public boolean hasNext() {
      if (table == null || next == table.rows()) {
        table = null;
        next = 0;
        blockEnd = 0;
        table = reader.next();
        if (table == null) {
          // Spark's operators keep their input until the task ends, and it would keep a row.
          view = new RowView(fields);
        }
      }
      return table != null;
    }

    @Override
    public InternalRow next() {
      Table current = hasNext() ? table : null;
      if (current == null) {
        throw new NoSuchElementException();
      }
      if (next == blockEnd) {
        blockStart = next;
        blockEnd = next + view.load(current, next, current.rows());
      }
      return view.loaded(next++ - blockStart);
    }
  }
}
