package dev.faro.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Adds up the number and the bytes of shuffles for each fallback reason, and keeps the latest
 * examples. Reasons contain no text from users, so there are few of them.
 */
final class FallbackCounts {
  private static final int EXAMPLES = 5;

  private final Map<String, Report.Fallback> byReason = new LinkedHashMap<>();

  void count(String reason, String remedy, Report.Example example) {
    byReason.merge(
        reason,
        new Report.Fallback(reason, remedy, 1, 0, List.of(example)),
        (earlier, latest) ->
            new Report.Fallback(
                reason,
                remedy,
                earlier.count() + 1,
                earlier.bytes(),
                Stream.concat(Stream.of(example), earlier.latest().stream())
                    .distinct()
                    .limit(EXAMPLES)
                    .toList()));
  }

  void addBytes(String reason, long bytes) {
    byReason.computeIfPresent(
        reason,
        (key, old) ->
            new Report.Fallback(
                reason, old.remedy(), old.count(), old.bytes() + bytes, old.latest()));
  }

  long count() {
    return byReason.values().stream().mapToLong(Report.Fallback::count).sum();
  }

  List<Report.Fallback> largestFirst() {
    return byReason.values().stream().sorted(Report.Fallback.LARGEST_FIRST).toList();
  }
}
