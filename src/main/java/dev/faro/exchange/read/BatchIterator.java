package dev.faro.exchange.read;

import dev.faro.column.BatchView;
import dev.faro.column.Table;
import java.util.NoSuchElementException;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/**
 * Gives the decoded columns of a shuffle read to Spark as {@code ColumnarBatch}es, each valid until
 * the next is asked for.
 */
final class BatchIterator extends AbstractIterator<ColumnarBatch> {
  private final ReduceReader reader;
  private @Nullable Table pending;

  BatchIterator(ReduceReader reader) {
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
