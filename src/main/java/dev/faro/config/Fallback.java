package dev.faro.config;

import java.util.Locale;

/**
 * These are the destinations that {@code spark.faro.fallback} can choose for the shuffles that Faro
 * does not write as columns.
 */
public enum Fallback {
  SORT("Spark's sort shuffle"),
  BACKEND("opaque frames"),
  CELEBORN("Celeborn's own shuffle manager");

  private final String destination;

  Fallback(String destination) {
    this.destination = destination;
  }

  /** Returns the name of this destination for use in messages. */
  public String destination() {
    return destination;
  }

  /** Returns a clause such as "spark.faro.fallback is backend". */
  public String asSetting() {
    return Settings.FALLBACK.key() + " is " + name().toLowerCase(Locale.ROOT);
  }

  /** Returns the error for an application that cannot use this fallback. */
  public IllegalArgumentException refusal(String problemAndRemedy) {
    return new IllegalArgumentException(
        "%s, but %s, or set %s=sort."
            .formatted(asSetting(), problemAndRemedy, Settings.FALLBACK.key()));
  }
}
