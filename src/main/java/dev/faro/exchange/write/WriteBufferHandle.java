package dev.faro.exchange.write;

import java.io.IOException;
import java.io.Serializable;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Lets an operator below an exchange add rows directly to the map task's write buffer. The operator
 * and the exchange hold the same instance, and each task deserializes a copy of its own.
 */
public final class WriteBufferHandle implements Serializable {
  private static final long serialVersionUID = 1L;

  private transient @Nullable WriteBuffer buffer;

  public WriteBufferHandle() {}

  public boolean isOpen() {
    return buffer != null;
  }

  /** Adds a row to the write buffer. Only the task's thread may call this. */
  public void add(UnsafeRow row) throws IOException {
    Objects.requireNonNull(buffer).add(row);
  }

  void connect(@Nullable WriteBuffer target) {
    buffer = target;
  }
}
