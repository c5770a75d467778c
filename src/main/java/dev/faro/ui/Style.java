package dev.faro.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/** Loads the CSS style sheet that the UI tab and the HTML report share. */
final class Style {
  static final Html SHEET = load();

  private Style() {}

  private static Html load() {
    try (InputStream css = Objects.requireNonNull(Style.class.getResourceAsStream("tab.css"))) {
      return Html.of("<style>%s</style>", new String(css.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
