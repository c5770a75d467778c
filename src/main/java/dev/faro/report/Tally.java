package dev.faro.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.faro.metrics.Measure;
import dev.faro.spi.Requests;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The running figures of one exchange, which also count towards those of its application. */
final class Tally {
  enum Fault {
    FAILED_MAP_TASK,
    FETCH_FAILURE,
    STAGE_RERUN
  }

  private final @Nullable Tally whole;
  private final Map<Measure, Long> measures = new EnumMap<>(Measure.class);
  private final Map<Fault, Long> faults = new EnumMap<>(Fault.class);

  Tally(@Nullable Tally whole) {
    this.whole = whole;
  }

  void add(Measure measure, long amount) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.measures.merge(measure, amount, Long::sum);
    }
  }

  void count(Fault fault) {
    for (Tally tally = this; tally != null; tally = tally.whole) {
      tally.faults.merge(fault, 1L, Long::sum);
    }
  }

  Report.Traffic traffic() {
    return new Report.Traffic(
        get(Measure.ROWS), get(Measure.BYTES), get(Measure.ROW_BYTES), get(Measure.FRAMES));
  }

  Report.Times times() {
    long backpressure = get(Measure.BACKPRESSURE_NANOS);
    return new Report.Times(
        NANOSECONDS.toMillis(get(Measure.ENCODE_NANOS)),
        NANOSECONDS.toMillis(Math.max(0, get(Measure.WRITE_NANOS) - backpressure)),
        NANOSECONDS.toMillis(backpressure),
        get(Measure.FETCH_WAIT_MILLIS),
        NANOSECONDS.toMillis(get(Measure.DECODE_NANOS)));
  }

  Report.Faults faults() {
    return new Report.Faults(
        faults.getOrDefault(Fault.FAILED_MAP_TASK, 0L),
        faults.getOrDefault(Fault.FETCH_FAILURE, 0L),
        faults.getOrDefault(Fault.STAGE_RERUN, 0L));
  }

  Requests requests() {
    return new Requests(
        get(Measure.PUTS), get(Measure.GETS), get(Measure.BYTES_PUT), get(Measure.BYTES_GOT));
  }

  long get(Measure measure) {
    return measures.getOrDefault(measure, 0L);
  }
}
