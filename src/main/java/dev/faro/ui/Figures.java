package dev.faro.ui;

import dev.faro.report.Report;
import java.util.Locale;
import org.apache.spark.util.Utils;

/** Numbers as people read them. */
final class Figures {
  private Figures() {}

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

  /** How frames compare with the same data as rows. Tiny exchanges are mostly headers. */
  static String saving(Report.Traffic traffic) {
    if (traffic.bytes() == 0 || traffic.bytesAsRows() == 0) {
      return "";
    }
    double ratio = (double) traffic.bytesAsRows() / traffic.bytes();
    return ratio >= 1 ? times(ratio) + " smaller" : times(1 / ratio) + " larger";
  }
}
