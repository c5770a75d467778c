package dev.faro.spi;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A backend throws this when committed map output is not readable yet, but nothing suggests that it
 * is lost. If no frame has arrived, Faro retries at once with no backoff, so wait a while before
 * throwing this.
 */
public final class OutputNotReadyException extends IOException {
  private static final long serialVersionUID = 1L;

  public OutputNotReadyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
