package dev.faro.report;

import dev.faro.metrics.FaroEvent;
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

/** The latest shuffles of one kind, by each of the ids that Spark's events know them by. */
final class ExchangeLog {
  /**
   * What both kinds of shuffle announce.
   *
   * @param mapMark what only its map stages have: the id of an RDD, or of an accumulator
   */
  record Start(
      int shuffleId,
      String backend,
      boolean sealed,
      String partitioning,
      List<String> columns,
      int maps,
      int partitions,
      long mapMark,
      Map<String, Long> accumulators) {
    static Start of(FaroEvent.ExchangeStarted event) {
      return new Start(
          event.shuffleId(),
          event.backend(),
          event.sealed(),
          event.partitioning(),
          event.columns(),
          event.maps(),
          event.partitions(),
          event.mapRddId(),
          event.accumulators());
    }

    static Start of(FaroEvent.OpaqueShuffleStarted event) {
      return new Start(
          event.shuffleId(),
          event.backend(),
          event.sealed(),
          event.origin(),
          List.of(),
          event.maps(),
          event.partitions(),
          event.mapTaskAccumulator(),
          event.accumulators());
    }
  }

  static final class Entry {
    final Start start;
    final Report.@Nullable Query query;
    final Tally tally;
    @Nullable PartitionSizes sizes;
    private long latestRun = -1;

    private Entry(Start start, Report.@Nullable Query query, Tally tally) {
      this.start = start;
      this.query = query;
      this.tally = tally;
    }

    /** Notes an attempt of its map stage, which may have been noted before. */
    void noteRun(int stageId, int attempt) {
      long run = ((long) stageId << Integer.SIZE) | attempt;
      if (latestRun >= 0 && run > latestRun) {
        tally.count(Tally.Fault.STAGE_RERUN);
      }
      latestRun = Math.max(latestRun, run);
    }

    private Report.Exchange report() {
      return new Report.Exchange(
          start.shuffleId,
          query,
          start.backend,
          start.sealed,
          start.partitioning,
          start.columns,
          start.maps,
          start.partitions,
          tally.traffic(),
          tally.times(),
          tally.faults(),
          tally.requests(),
          sizes);
    }
  }

  private record Meter(Tally tally, Measure measure) {}

  final Tally total;
  private final int retained;
  private final Map<Integer, Entry> byShuffle = new LinkedHashMap<>();
  private final Map<Long, Entry> byMapMark = new HashMap<>();
  private final Map<Long, Meter> byAccumulator = new HashMap<>();
  private long count;
  private long sealed;

  ExchangeLog(int retained, Tally application) {
    this.retained = retained;
    this.total = new Tally(application);
  }

  void add(Start start, Report.@Nullable Query query) {
    count++;
    sealed += start.sealed ? 1 : 0;
    Entry entry = new Entry(start, query, new Tally(total));
    byShuffle.put(start.shuffleId, entry);
    byMapMark.put(start.mapMark, entry);
    for (Measure measure : Measure.values()) {
      Long id = start.accumulators.get(measure.key());
      if (id != null) {
        byAccumulator.put(id, new Meter(entry.tally, measure));
      }
    }
    if (byShuffle.size() > retained) {
      Start oldest = byShuffle.values().iterator().next().start;
      byShuffle.remove(oldest.shuffleId);
      byMapMark.remove(oldest.mapMark);
      oldest.accumulators.values().forEach(byAccumulator::remove);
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

  Optional<Entry> ofMapMark(long id) {
    return Optional.ofNullable(byMapMark.get(id));
  }

  /** With those that are no longer kept. */
  long count() {
    return count;
  }

  long sealed() {
    return sealed;
  }

  List<Report.Exchange> newestFirst() {
    List<Report.Exchange> exchanges = new ArrayList<>();
    byShuffle.values().forEach(entry -> exchanges.add(entry.report()));
    Collections.reverse(exchanges);
    return exchanges;
  }
}
