package dev.faro.config;

/**
 * This exception fails a query whose shuffle would have to fall back while {@code
 * spark.faro.strict} is true.
 */
public final class StrictModeException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  public StrictModeException(String problem, String otherwise) {
    super(
        "%s. Set %s=false to use %s instead.".formatted(problem, Settings.STRICT.key(), otherwise));
  }
}
