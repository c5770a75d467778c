package dev.faro.exchange.write;

import java.io.IOException;
import java.io.Serializable;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * A way into a map task's buffer for an operator below it. Both sides hold it, and each task
 * deserializes a copy of its own.
 */
public final class RowOutlet implements Serializable {
  private static final long serialVersionUID = 1L;

  private transient @Nullable WriteBuffer buffer;

  public RowOutlet() {}

  public boolean isOpen() {
    return buffer != null;
  }

  /** On the task's thread. */
  public void add(UnsafeRow row) throws IOException {
    Objects.requireNonNull(buffer).add(row);
  }

  void leadTo(@Nullable WriteBuffer target) {
    buffer = target;
  }
}
