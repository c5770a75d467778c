package dev.faro.config;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Finds unknown {@code spark.faro.*} keys in the user's settings, and suggests the nearest real key
 * for each.
 */
public final class Misspellings {
  private Misspellings() {}

  /**
   * Returns one warning for each unknown key. A warning never includes the value, which may be a
   * secret.
   */
  public static List<String> warnings(Stream<String> keys) {
    List<String> known = Settings.all().stream().map(Setting::key).toList();
    return keys.filter(key -> lowerCase(key).startsWith(Settings.PREFIX) && !known.contains(key))
        .sorted()
        .map(
            key ->
                key
                    + " is not a setting and has no effect. Did you mean "
                    + nearest(key, known)
                    + "?")
        .toList();
  }

  private static String nearest(String key, List<String> known) {
    String lastWord = lowerCase(key.substring(key.lastIndexOf('.')));
    // A key with a part left out has a large edit distance from the real one, but the same last
    // word.
    Comparator<String> bySimilarity =
        Comparator.<String, Boolean>comparing(real -> !lowerCase(real).endsWith(lastWord))
            .thenComparingInt(real -> editDistance(key, real));
    return known.stream().min(bySimilarity).orElseThrow();
  }

  private static int editDistance(String a, String b) {
    return UTF8String.fromString(lowerCase(a))
        .levenshteinDistance(UTF8String.fromString(lowerCase(b)));
  }

  private static String lowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
