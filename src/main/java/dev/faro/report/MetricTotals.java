package dev.faro.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.faro.metrics.ShuffleMetric;
import dev.faro.spi.Requests;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The running totals of shuffle metrics and of failures, for one shuffle or for a group of them.
 * Whatever is added here is also added to the parent's totals.
 */
final class MetricTotals {
  enum Fault {
    FAILED_MAP_TASK,
    FETCH_FAILURE,
    STAGE_RERUN
  }

  private final @Nullable MetricTotals parent;
  private final Map<ShuffleMetric, Long> metrics = new EnumMap<>(ShuffleMetric.class);
  private final Map<Fault, Long> faults = new EnumMap<>(Fault.class);

  MetricTotals(@Nullable MetricTotals parent) {
    this.parent = parent;
  }

  void add(ShuffleMetric metric, long amount) {
    for (MetricTotals totals = this; totals != null; totals = totals.parent) {
      totals.metrics.merge(metric, amount, Long::sum);
    }
  }

  void count(Fault fault) {
    for (MetricTotals totals = this; totals != null; totals = totals.parent) {
      totals.faults.merge(fault, 1L, Long::sum);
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

  long get(ShuffleMetric metric) {
    return metrics.getOrDefault(metric, 0L);
  }
}
