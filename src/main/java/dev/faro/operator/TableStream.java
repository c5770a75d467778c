package dev.faro.operator;

import dev.faro.column.Table;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An iterator over Faro's columnar batches ({@link Table}s) of the same types, which one thread at
 * a time pulls from.
 */
public interface TableStream extends AutoCloseable {
  /**
   * Returns the next table, which has at least one row, or null at the end. The table is lent until
   * the next call and must not be changed. Neither a spill nor {@link #close} changes it.
   */
  @Nullable Table next() throws IOException;

  /**
   * Frees what the stream holds, and may be called again. A stream that has returned null has done
   * so by itself. A closed stream may return null although it had more, so whoever closes a stream
   * that another thread is reading must make that thread fail.
   */
  @Override
  void close();
}
