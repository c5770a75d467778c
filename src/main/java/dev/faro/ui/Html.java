package dev.faro.ui;

import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/**
 * A fragment of HTML that is safe to send to a browser, because the only way to add a value to it
 * escapes that value.
 */
final class Html {
  static final Html EMPTY = new Html("");

  private final String markup;

  private Html(String markup) {
    this.markup = markup;
  }

  /**
   * Fills each {@code %s} of a template. The template must be a constant, and its attributes must
   * be in double quotes.
   */
  static Html of(String template, Object... values) {
    Object[] escaped =
        Stream.of(values)
            .map(
                value ->
                    value instanceof Html html
                        ? html.markup
                        : StringEscapeUtils.escapeHtml4(value.toString()))
            .toArray();
    return new Html(String.format(Locale.ROOT, template, escaped));
  }

  static Html join(Stream<Html> parts) {
    return new Html(parts.map(Html::markup).collect(Collectors.joining()));
  }

  String markup() {
    return markup;
  }
}
