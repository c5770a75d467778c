package dev.faro.spi;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A backend throws this when its remote shuffle service can no longer accept a shuffle's map
 * output, and would also refuse the task's next attempt. Faro then has Spark rerun the whole map
 * stage, into a new {@link Generation}.
 */
public final class LostGenerationException extends IOException {
  private static final long serialVersionUID = 1L;

  public LostGenerationException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
