package dev.faro.config;

import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.SparkConf;
import org.jspecify.annotations.Nullable;

/**
 * Describes one {@code spark.faro.*} setting, with its default and allowed values, and reads it
 * from a configuration.
 */
public record Setting<T>(
    String key, String defaultText, Values<T> values, Scope scope, String description) {

  /** Says when Faro reads a setting. */
  public enum Scope {
    /** The setting is read when a query is planned, so {@code SET} changes it. */
    QUERY,
    /** The setting is read when the application starts. */
    APPLICATION
  }

  /**
   * Describes and parses the values that a setting allows.
   *
   * @param allowed completes the sentence "It must be"
   * @param parser returns nothing for text that is not allowed, or throws {@link
   *     NumberFormatException} with the end of that sentence for a number that it cannot read
   */
  public record Values<T>(String allowed, Function<String, Optional<T>> parser) {}

  /** Looks a key up in an application's or a session's configuration. */
  @FunctionalInterface
  public interface Source {
    @Nullable String get(String key);

    static Source of(SparkConf conf) {
      return key -> conf.get(key, null);
    }
  }

  public T from(SparkConf conf) {
    return from(Source.of(conf));
  }

  /**
   * Reads the value, or the default.
   *
   * @throws IllegalArgumentException if the value is not allowed
   */
  public T from(Source source) {
    String given = source.get(key);
    String text = given == null ? defaultText : given;
    try {
      return values.parser().apply(text.trim()).orElseThrow(() -> refusal(text, values.allowed()));
    } catch (NumberFormatException misspelt) {
      throw refusal(text, String.valueOf(misspelt.getMessage()));
    }
  }

  /** Returns the error for a value that is not allowed. */
  public IllegalArgumentException refusal(String text, String allowed) {
    return new InvalidSettingException(
        "%s is '%s', but it must be %s. Correct it, or remove it to get the default, %s."
            .formatted(key, text, allowed, defaultText));
  }
}
