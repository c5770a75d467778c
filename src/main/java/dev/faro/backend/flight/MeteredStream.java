package dev.faro.backend.flight;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.TimeUnit;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;

/**
 * An input stream that reports the bytes read from one executor, and the time spent waiting for
 * them, to Spark's shuffle read metrics.
 */
final class MeteredStream extends FilterInputStream {
  private final ShuffleReadMetricsReporter metrics;
  private final boolean remote;
  private long unreportedNanos;

  MeteredStream(InputStream in, ShuffleReadMetricsReporter metrics, boolean remote) {
    super(in);
    this.metrics = metrics;
    this.remote = remote;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    long start = System.nanoTime();
    int count = in.read(target, offset, length);
    if (remote) {
      metrics.incRemoteBytesRead(Math.max(0, count));
      unreportedNanos += System.nanoTime() - start;
      metrics.incFetchWaitTime(TimeUnit.NANOSECONDS.toMillis(unreportedNanos));
      unreportedNanos %= TimeUnit.MILLISECONDS.toNanos(1);
    } else {
      metrics.incLocalBytesRead(Math.max(0, count));
    }
    return count;
  }
}
