package dev.faro.report;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Adds up estimated shuffle bytes by column name, and keeps only the largest columns so that its
 * memory is bounded.
 */
final class ColumnSizes {
  private static final int KEPT = 1000;

  private final Map<String, Long> bytes = new HashMap<>();

  void add(String name, long more) {
    bytes.merge(name, more, Long::sum);
    if (bytes.size() > 2 * KEPT) {
      List<Report.Column> kept = largest(KEPT);
      bytes.clear();
      kept.forEach(each -> bytes.put(each.name(), each.bytes()));
    }
  }

  List<Report.Column> largest(int count) {
    return bytes.entrySet().stream()
        .filter(entry -> entry.getValue() > 0)
        .map(entry -> new Report.Column(entry.getKey(), entry.getValue()))
        .sorted(
            Comparator.comparingLong(Report.Column::bytes)
                .reversed()
                .thenComparing(Report.Column::name))
        .limit(count)
        .toList();
  }
}
