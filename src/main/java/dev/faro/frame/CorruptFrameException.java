package dev.faro.frame;

import java.io.IOException;

/**
 * This exception reports that fetched shuffle data is damaged or truncated. It is the only error
 * that bad bytes can cause.
 */
public final class CorruptFrameException extends IOException {
  private static final long serialVersionUID = 1L;

  public CorruptFrameException(String message) {
    super(message);
  }

  public CorruptFrameException(String message, Throwable cause) {
    super(message, cause);
  }

  public static void require(boolean condition, String otherwise) throws CorruptFrameException {
    if (!condition) {
      throw new CorruptFrameException(otherwise);
    }
  }
}
