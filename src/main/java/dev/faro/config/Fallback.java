package dev.faro.config;

import java.util.Locale;

/** Where the shuffles go that Faro does not carry as columns. */
public enum Fallback {
  SORT("Spark's sort shuffle"),
  BACKEND("opaque frames"),
  CELEBORN("Celeborn's own shuffle manager");

  private final String destination;

  Fallback(String destination) {
    this.destination = destination;
  }

  /** For messages. */
  public String destination() {
    return destination;
  }

  /** Such as "spark.faro.fallback is backend". */
  public String asSetting() {
    return Settings.FALLBACK.key() + " is " + name().toLowerCase(Locale.ROOT);
  }

  /** The error for an application that cannot have this fallback. */
  public IllegalArgumentException refusal(String problemAndRemedy) {
    return new IllegalArgumentException(
        "%s, but %s, or set %s=sort."
            .formatted(asSetting(), problemAndRemedy, Settings.FALLBACK.key()));
  }
}
