package dev.faro.delivery;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import dev.faro.shim.NamedSource;
import java.lang.ref.WeakReference;
import org.apache.spark.SparkEnv;

/** What the tasks of this JVM have done, for Spark's metrics system. */
public final class ExecutorCounters {
  private static final MetricRegistry REGISTRY = new MetricRegistry();
  private static final Counter BYTES_WRITTEN = REGISTRY.counter("bytesWritten");
  private static final Counter FRAMES_WRITTEN = REGISTRY.counter("framesWritten");

  public static final Counter BACKPRESSURE_NANOS = REGISTRY.counter("backpressureNanos");
  public static final Counter FETCH_FAILURES = REGISTRY.counter("fetchFailures");

  /** Written by tasks, and not yet acknowledged by a service or taken by a pipelined consumer. */
  public static final Counter BYTES_IN_FLIGHT = REGISTRY.counter("bytesInFlight");

  private static WeakReference<SparkEnv> publishedTo = new WeakReference<>(null);

  private ExecutorCounters() {}

  /** Tasks call this, since on Spark 3.5 no code of Faro's runs on an executor before them. */
  public static synchronized void publish(SparkEnv env) {
    if (publishedTo.get() != env) {
      publishedTo = new WeakReference<>(env);
      env.metricsSystem().registerSource(new NamedSource("faro.executor", REGISTRY));
    }
  }

  public static void countFrame(int bytes) {
    FRAMES_WRITTEN.inc();
    BYTES_WRITTEN.inc(bytes);
  }
}
