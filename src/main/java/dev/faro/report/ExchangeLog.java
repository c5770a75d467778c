package dev.faro.report;

import dev.faro.metrics.FaroEvent.ExchangeStarted;
import dev.faro.metrics.Measure;
import dev.faro.metrics.PartitionSizes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The latest exchanges, by each of the ids that Spark's events know them by. */
final class ExchangeLog {
  static final class Entry {
    final ExchangeStarted start;
    final Report.@Nullable Query query;
    final Tally tally;
    boolean hasRun;
    @Nullable PartitionSizes sizes;

    private Entry(ExchangeStarted start, Report.@Nullable Query query, Tally tally) {
      this.start = start;
      this.query = query;
      this.tally = tally;
    }

    private Report.Exchange report() {
      return new Report.Exchange(
          start.shuffleId(),
          query,
          start.backend(),
          start.partitioning(),
          start.columns(),
          start.maps(),
          start.partitions(),
          tally.traffic(),
          tally.times(),
          tally.faults(),
          sizes);
    }
  }

  private record Meter(Tally tally, Measure measure) {}

  final Tally total = new Tally(null);
  private final int retained;
  private final Map<Integer, Entry> byShuffle = new LinkedHashMap<>();
  private final Map<Integer, Entry> byMapRdd = new HashMap<>();
  private final Map<Long, Meter> byAccumulator = new HashMap<>();
  private long count;

  ExchangeLog(int retained) {
    this.retained = retained;
  }

  void add(ExchangeStarted start, Report.@Nullable Query query) {
    count++;
    Entry entry = new Entry(start, query, new Tally(total));
    byShuffle.put(start.shuffleId(), entry);
    byMapRdd.put(start.mapRddId(), entry);
    for (Measure measure : Measure.values()) {
      Long id = start.accumulators().get(measure.key());
      if (id != null) {
        byAccumulator.put(id, new Meter(entry.tally, measure));
      }
    }
    if (byShuffle.size() > retained) {
      ExchangeStarted oldest = byShuffle.values().iterator().next().start;
      byShuffle.remove(oldest.shuffleId());
      byMapRdd.remove(oldest.mapRddId());
      oldest.accumulators().values().forEach(byAccumulator::remove);
    }
  }

  /**
   * Ignores an accumulator that is not Faro's. A replayed update is text, and a live one a number.
   */
  void record(long accumulator, Object update) {
    Meter meter = byAccumulator.get(accumulator);
    if (meter != null) {
      meter.tally.add(meter.measure, Math.max(0, Long.parseLong(update.toString())));
    }
  }

  Optional<Entry> ofShuffle(int id) {
    return Optional.ofNullable(byShuffle.get(id));
  }

  Optional<Entry> ofMapRdd(int id) {
    return Optional.ofNullable(byMapRdd.get(id));
  }

  /** With those that are no longer kept. */
  long count() {
    return count;
  }

  List<Report.Exchange> newestFirst() {
    List<Report.Exchange> exchanges = new ArrayList<>();
    byShuffle.values().forEach(entry -> exchanges.add(entry.report()));
    Collections.reverse(exchanges);
    return exchanges;
  }
}
