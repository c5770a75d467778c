package dev.faro.util;

/**
 * Declares the internal size and count thresholds at which Faro's code takes another path. Each
 * also has a tiny value, which the system property {@value #PROPERTY} selects, so that a test
 * crosses the threshold with a few rows.
 */
public final class Thresholds {
  public static final String PROPERTY = "faro.tinyThresholds";

  private static final boolean TINY = Boolean.getBoolean(PROPERTY);

  private Thresholds() {}

  public static int of(int usual, int tiny) {
    return TINY ? tiny : usual;
  }
}
