package dev.faro.report;

import dev.faro.metrics.FaroEvent.FellBack;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Fallbacks by reason. Reasons hold no text of the user's, so there are few. */
final class FallbackLog {
  private static final int EXAMPLES = 5;

  private final Map<String, Report.Fallback> byReason = new LinkedHashMap<>();
  private long leftToSpark;

  void add(FellBack event, Report.@Nullable Query query) {
    leftToSpark += event.leftToSpark() ? 1 : 0;
    Report.Example example = new Report.Example(query, event.detail());
    byReason.merge(
        event.reason(),
        new Report.Fallback(event.reason(), event.remedy(), 1, List.of(example)),
        (earlier, latest) ->
            new Report.Fallback(
                latest.reason(),
                latest.remedy(),
                earlier.count() + 1,
                Stream.concat(Stream.of(example), earlier.latest().stream())
                    .distinct()
                    .limit(EXAMPLES)
                    .toList()));
  }

  long leftToSpark() {
    return leftToSpark;
  }

  long count() {
    return byReason.values().stream().mapToLong(Report.Fallback::count).sum();
  }

  List<Report.Fallback> commonestFirst() {
    return byReason.values().stream()
        .sorted(Comparator.comparingLong(Report.Fallback::count).reversed())
        .toList();
  }
}
