package dev.faro.config;

/** This exception reports that a setting has a value that is not allowed. */
public final class InvalidSettingException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  InvalidSettingException(String message) {
    super(message);
  }
}
