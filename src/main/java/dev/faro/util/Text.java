package dev.faro.util;

/** Sanitizes text that comes from users before it is written to a log or a terminal. */
public final class Text {
  private Text() {}

  /** Replaces with spaces the characters that could forge a log line or control a terminal. */
  public static String sanitize(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]", " ");
  }
}
