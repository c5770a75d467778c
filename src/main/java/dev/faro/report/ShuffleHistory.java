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

/**
 * Keeps the statistics of an application's most recent shuffles of one kind (columnar, opaque or
 * pipelined), and their totals. A shuffle can be found by any of the ids that Spark's events use
 * for it.
 */
final class ShuffleHistory {
  final MetricTotals total;

  private final int retained;
  private final Map<Integer, ShuffleStats> byShuffle = new LinkedHashMap<>();
  private final Map<Long, ShuffleStats> byMapSideId = new HashMap<>();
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
                .map(ids -> filters.computeIfAbsent(ids, this::track))
                .toList());
    byShuffle.put(start.shuffleId(), entry);
    byMapSideId.put(start.mapSideId(), entry);
    for (ShuffleMetric metric : ShuffleMetric.values()) {
      Long id = start.accumulators().get(metric.key());
      boolean unestimated = metric == ShuffleMetric.BYTES && !start.hasEstimate();
      if (id != null) {
        byAccumulator.put(
            id,
            amount -> {
              entry.totals.add(metric, amount);
              unestimatedBytes += unestimated ? amount : 0;
            });
      }
    }
    if (byShuffle.size() > retained) {
      forget(byShuffle.values().iterator().next().start);
    }
  }

  /**
   * Adds a task's update, unless the accumulator is not Faro's. The update is a string in a
   * replayed log, and a number in a live application.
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

  Optional<ShuffleStats> ofMapSideId(long id) {
    return Optional.ofNullable(byMapSideId.get(id));
  }

  /** Returns the number of shuffles, including those that are no longer kept. */
  long count() {
    return count;
  }

  long sealed() {
    return sealed;
  }

  long unestimatedBytes() {
    return unestimatedBytes;
  }

  /**
   * Returns how many more bytes Spark's sort shuffle would have stored. The result may be negative.
   */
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

  private ShuffleStats.Filter track(FaroEvent.Filter ids) {
    ShuffleStats.Filter filter = new ShuffleStats.Filter();
    byAccumulator.put(ids.kept(), rows -> filter.kept += rows);
    byAccumulator.put(ids.dropped(), rows -> filter.dropped += rows);
    return filter;
  }

  private void forget(ShuffleInfo start) {
    byShuffle.remove(start.shuffleId());
    byMapSideId.remove(start.mapSideId());
    start.accumulators().values().forEach(byAccumulator::remove);
    for (FaroEvent.Filter ids : start.filters()) {
      filters.remove(ids);
      byAccumulator.remove(ids.kept());
      byAccumulator.remove(ids.dropped());
    }
  }
}
