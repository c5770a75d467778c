package dev.faro.config;

/** A shuffle cannot go where the settings ask, and the user has forbidden another way. */
public final class StrictModeException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  public StrictModeException(String problem, String otherwise) {
    super(
        "%s. Set %s=false to use %s instead.".formatted(problem, Settings.STRICT.key(), otherwise));
  }
}
