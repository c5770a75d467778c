package dev.faro.delivery.write;

import dev.faro.delivery.DeliveryContext;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.ExecutorCounters;
import dev.faro.spi.FrameSink;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;

/**
 * Wraps a backend's writer of map output, and updates the metrics for write time, backpressure and
 * bytes in flight after each call.
 */
final class MeteredSink implements AutoCloseable {
  private final FrameSink sink;
  private final DeliverySpec spec;
  private final ExecutorCounters counters;
  private final ShuffleWriteMetricsReporter metrics;
  private long nanos;
  private long blockedNanos;
  private long bytesInFlight;

  MeteredSink(FrameSink sink, DeliveryContext context, ShuffleWriteMetricsReporter metrics) {
    this.sink = sink;
    this.spec = context.spec();
    this.counters = context.counters();
    this.metrics = metrics;
  }

  void write(int partition, ByteBuffer frame) throws IOException {
    long start = System.nanoTime();
    sink.write(partition, frame);
    reportCall(start);
  }

  void drain() throws IOException {
    long start = System.nanoTime();
    sink.drain();
    reportCall(start);
  }

  Optional<String> commit(MapAttempt winner) throws IOException {
    long start = System.nanoTime();
    Optional<String> reference = sink.commit(winner);
    reportCall(start);
    return reference;
  }

  long nanos() {
    return nanos;
  }

  long blockedNanos() {
    return blockedNanos;
  }

  @Override
  public void close() throws IOException {
    reportBacklog(0);
    spec.count(sink.requests());
    sink.close();
  }

  private void reportCall(long startNanos) {
    long elapsed = System.nanoTime() - startNanos;
    nanos += elapsed;
    metrics.incWriteTime(elapsed);
    reportBacklog(sink.bytesInFlight());
  }

  private void reportBacklog(long inFlight) {
    long blocked = sink.blockedNanos();
    counters.backpressureNanos().inc(blocked - blockedNanos);
    counters.bytesInFlight().inc(inFlight - bytesInFlight);
    blockedNanos = blocked;
    bytesInFlight = inFlight;
  }
}
