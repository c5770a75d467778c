package dev.faro.operator.spill;

import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Rows, one at a time. */
public interface RowSource {
  /** The next row, which is valid until the next call, or null at the end. */
  @Nullable UnsafeRow next() throws IOException;
}
