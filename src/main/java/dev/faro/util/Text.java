package dev.faro.util;

/** Users' text on its way to a log or a terminal. */
public final class Text {
  private Text() {}

  /** Without the characters that could start a line of their own, or steer a terminal. */
  public static String inert(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]", " ");
  }
}
