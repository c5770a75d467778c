package dev.faro.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.faro.metrics.ShuffleMetric;
import dev.faro.spi.Requests;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The running figures of one exchange, which also count towards those of its application. */
final class MetricTotals {
  enum Fault {
    FAILED_MAP_TASK,
    FETCH_FAILURE,
    STAGE_RERUN
  }

  private final @Nullable MetricTotals whole;
  private final Map<ShuffleMetric, Long> measures = new EnumMap<>(ShuffleMetric.class);
  private final Map<Fault, Long> faults = new EnumMap<>(Fault.class);

  MetricTotals(@Nullable MetricTotals whole) {
    this.whole = whole;
  }

  void add(ShuffleMetric measure, long amount) {
    for (MetricTotals tally = this; tally != null; tally = tally.whole) {
      tally.measures.merge(measure, amount, Long::sum);
    }
  }

  void count(Fault fault) {
    for (MetricTotals tally = this; tally != null; tally = tally.whole) {
      tally.faults.merge(fault, 1L, Long::sum);
    }
  }

  Report.Traffic traffic() {
    return new Report.Traffic(
        get(ShuffleMetric.ROWS),
        get(ShuffleMetric.BYTES),
        get(ShuffleMetric.ROW_BYTES),
        get(ShuffleMetric.FRAMES));
  }

  Report.Times times() {
    long backpressure = get(ShuffleMetric.BACKPRESSURE_NANOS);
    return new Report.Times(
        NANOSECONDS.toMillis(get(ShuffleMetric.ENCODE_NANOS)),
        NANOSECONDS.toMillis(Math.max(0, get(ShuffleMetric.WRITE_NANOS) - backpressure)),
        NANOSECONDS.toMillis(backpressure),
        get(ShuffleMetric.FETCH_WAIT_MILLIS),
        NANOSECONDS.toMillis(get(ShuffleMetric.DECODE_NANOS)));
  }

  Report.Faults faults() {
    return new Report.Faults(
        faults.getOrDefault(Fault.FAILED_MAP_TASK, 0L),
        faults.getOrDefault(Fault.FETCH_FAILURE, 0L),
        faults.getOrDefault(Fault.STAGE_RERUN, 0L));
  }

  Requests requests() {
    return new Requests(
        get(ShuffleMetric.PUTS),
        get(ShuffleMetric.GETS),
        get(ShuffleMetric.BYTES_PUT),
        get(ShuffleMetric.BYTES_GOT));
  }

  long get(ShuffleMetric measure) {
    return measures.getOrDefault(measure, 0L);
  }
}
