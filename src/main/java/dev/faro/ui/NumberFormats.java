package dev.faro.ui;

import java.util.Locale;
import org.apache.spark.util.Utils;

/** Formats byte sizes, durations, counts and ratios for the UI tab and the report. */
final class NumberFormats {
  private NumberFormats() {}

  static String bytes(long bytes) {
    return Utils.bytesToString(bytes);
  }

  static String millis(long millis) {
    return Utils.msDurationToString(millis);
  }

  static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  static String times(double ratio) {
    return String.format(Locale.ROOT, "%.1f×", ratio);
  }

  static String percent(double part, double whole) {
    return String.format(Locale.ROOT, "%.1f%%", whole == 0 ? 0 : 100 * part / whole);
  }

  /** Describes how a size compares with the estimate of what Spark's shuffle would have stored. */
  static String saving(long bytes, long withoutFaro) {
    if (bytes == 0 || withoutFaro == 0) {
      return "";
    }
    double ratio = (double) Math.max(bytes, withoutFaro) / Math.min(bytes, withoutFaro);
    return ratio < 1.05
        ? "about the same"
        : "about " + times(ratio) + (bytes < withoutFaro ? " smaller" : " larger");
  }
}
