package dev.faro.tools.realtime;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.ForeachWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.util.CollectionAccumulator;

/** A sink that notes how long each event took to reach it, from the second batch on. */
final class Latencies extends ForeachWriter<Row> {
  private final CollectionAccumulator<long[]> nanos;
  private transient LongStream.Builder seen;
  private boolean warm;

  Latencies(CollectionAccumulator<long[]> nanos) {
    this.nanos = nanos;
  }

  static double percentileMillis(List<long[]> nanos, int percent) {
    long[] sorted = nanos.stream().flatMapToLong(Arrays::stream).sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (double) sorted[(int) ((sorted.length - 1L) * percent / 100)] / 1e6;
  }

  @Override
  public boolean open(long partition, long batch) {
    seen = LongStream.builder();
    warm = batch > 0;
    return true;
  }

  @Override
  public void process(Row event) {
    seen.add(System.nanoTime() - event.getLong(1));
  }

  @Override
  public void close(Throwable failure) {
    if (warm && failure == null) {
      nanos.add(seen.build().toArray());
    }
  }
}
