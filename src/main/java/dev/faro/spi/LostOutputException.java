package dev.faro.spi;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A backend throws this when committed map output cannot be read. Faro reports a fetch failure, and
 * Spark recomputes the output.
 */
public final class LostOutputException extends IOException {
  private static final long serialVersionUID = 1L;

  private final transient Block block;

  public LostOutputException(Block block, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.block = block;
  }

  public Block block() {
    return block;
  }
}
