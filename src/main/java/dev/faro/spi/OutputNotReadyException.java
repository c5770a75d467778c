package dev.faro.spi;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A service has yet to make committed output readable, and nothing says that it is lost. If no
 * frame has come, Faro opens another source at once, so wait a while before throwing this.
 */
public final class OutputNotReadyException extends IOException {
  private static final long serialVersionUID = 1L;

  public OutputNotReadyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
