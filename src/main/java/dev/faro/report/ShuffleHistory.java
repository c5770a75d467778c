package dev.faro.report;

import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.ShuffleMetric;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The latest shuffles of one kind, by each of the ids that Spark's events know them by. */
final class ShuffleHistory {
  final MetricTotals total;

  private final int retained;
  private final Map<Integer, ShuffleStats> byShuffle = new LinkedHashMap<>();
  private final Map<Long, ShuffleStats> byMapMark = new HashMap<>();
  private final Map<Long, LongConsumer> byAccumulator = new HashMap<>();
  private final Map<FaroEvent.Filter, ShuffleStats.Filter> filters = new HashMap<>();
  private long count;
  private long sealed;
  private long unestimatedBytes;

  ShuffleHistory(int retained, MetricTotals application) {
    this.retained = retained;
    this.total = new MetricTotals(application);
  }

  void add(ShuffleInfo start, Report.@Nullable Query query) {
    count++;
    sealed += start.sealed() ? 1 : 0;
    ShuffleStats entry =
        new ShuffleStats(
            start,
            query,
            new MetricTotals(total),
            start.filters().stream()
                .map(ids -> filters.computeIfAbsent(ids, this::follow))
                .toList());
    byShuffle.put(start.shuffleId(), entry);
    byMapMark.put(start.mapMark(), entry);
    for (ShuffleMetric measure : ShuffleMetric.values()) {
      Long id = start.accumulators().get(measure.key());
      boolean unestimated = measure == ShuffleMetric.BYTES && !start.hasEstimate();
      if (id != null) {
        byAccumulator.put(
            id,
            amount -> {
              entry.tally.add(measure, amount);
              unestimatedBytes += unestimated ? amount : 0;
            });
      }
    }
    if (byShuffle.size() > retained) {
      forget(byShuffle.values().iterator().next().start);
    }
  }

  /**
   * Ignores an accumulator that is not Faro's. A replayed update is text, and a live one a number.
   */
  void record(long accumulator, Object update) {
    LongConsumer meter = byAccumulator.get(accumulator);
    if (meter != null) {
      meter.accept(Math.max(0, Long.parseLong(update.toString())));
    }
  }

  Optional<ShuffleStats> ofShuffle(int id) {
    return Optional.ofNullable(byShuffle.get(id));
  }

  Optional<ShuffleStats> ofMapMark(long id) {
    return Optional.ofNullable(byMapMark.get(id));
  }

  /** With those that are no longer kept. */
  long count() {
    return count;
  }

  long sealed() {
    return sealed;
  }

  long unestimatedBytes() {
    return unestimatedBytes;
  }

  /** How many more bytes Spark's sort shuffle would have stored, which may be fewer than none. */
  long savedBytes() {
    return total.get(ShuffleMetric.SPARK_BYTES) + unestimatedBytes - total.get(ShuffleMetric.BYTES);
  }

  Report.Group group() {
    return new Report.Group(count, total.traffic());
  }

  List<Report.Exchange> newestFirst() {
    List<Report.Exchange> exchanges = new ArrayList<>();
    byShuffle.values().forEach(entry -> exchanges.add(entry.report()));
    Collections.reverse(exchanges);
    return exchanges;
  }

  private ShuffleStats.Filter follow(FaroEvent.Filter ids) {
    ShuffleStats.Filter filter = new ShuffleStats.Filter();
    byAccumulator.put(ids.kept(), rows -> filter.kept += rows);
    byAccumulator.put(ids.dropped(), rows -> filter.dropped += rows);
    return filter;
  }

  private void forget(ShuffleInfo start) {
    byShuffle.remove(start.shuffleId());
    byMapMark.remove(start.mapMark());
    start.accumulators().values().forEach(byAccumulator::remove);
    for (FaroEvent.Filter ids : start.filters()) {
      filters.remove(ids);
      byAccumulator.remove(ids.kept());
      byAccumulator.remove(ids.dropped());
    }
  }
}
