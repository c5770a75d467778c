package dev.faro.runtime;

import dev.faro.delivery.Backends;
import dev.faro.delivery.CommitProtocol;
import dev.faro.delivery.DeliveryContext;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.ExecutorCounters;
import dev.faro.delivery.commit.ExecutorCommits;
import dev.faro.delivery.commit.ObjectCommits;
import dev.faro.delivery.commit.ServiceCommits;
import dev.faro.delivery.driver.CoordinatorClient;
import dev.faro.delivery.read.FrameReceiver;
import dev.faro.delivery.read.ReadRange;
import dev.faro.delivery.write.HeapShare;
import dev.faro.delivery.write.MapDelivery;
import dev.faro.delivery.write.ReusableBuffers;
import dev.faro.frame.SealKey;
import dev.faro.shaded.guava.base.Suppliers;
import dev.faro.shim.Scala;
import dev.faro.spi.ShuffleBackend;
import java.lang.ref.Cleaner;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.jspecify.annotations.Nullable;

/**
 * Holds all of Faro's state on an executor, and creates the objects with which tasks write and read
 * map output.
 */
public final class ExecutorRuntime {
  /**
   * This is static because Spark 3.5's executors construct their shuffle manager before they have
   * Faro's jar, so the manager cannot hold it.
   */
  private static @Nullable ExecutorRuntime current;

  private final SparkEnv env;
  private final ExecutorCounters counters = new ExecutorCounters();
  private final HeapShare heapShare = new HeapShare();
  private final ReusableBuffers reusableBuffers = new ReusableBuffers();
  private final Cleaner abandonedReads = Cleaner.create();
  private final Map<String, CommitProtocol> byBackend = new HashMap<>();
  private final Supplier<byte[]> applicationKey = Suppliers.memoize(this::findKey);

  private ExecutorRuntime(SparkEnv env) {
    this.env = env;
    env.metricsSystem().registerSource(counters.source());
  }

  /** Returns this executor's runtime, which the first task starts. */
  public static synchronized ExecutorRuntime of(SparkEnv env) {
    if (current == null || current.env != env) {
      stop();
      current = new ExecutorRuntime(env);
    }
    return current;
  }

  /** Stops the backends' threads and closes their connections. */
  public static synchronized void stop() {
    if (current != null) {
      current.closeBackends();
      current = null;
    }
  }

  public MapDelivery newDelivery(
      int shuffleId,
      DeliverySpec spec,
      int mapIndex,
      TaskContext task,
      ShuffleWriteMetricsReporter metrics) {
    return new MapDelivery(context(shuffleId, spec, task), mapIndex, metrics);
  }

  public FrameReceiver newReceiver(
      int shuffleId,
      DeliverySpec spec,
      ReadRange range,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    return new FrameReceiver(context(shuffleId, spec, task), range, metrics, abandonedReads);
  }

  public ExecutorCounters counters() {
    return counters;
  }

  public HeapShare heapShare() {
    return heapShare;
  }

  public ReusableBuffers reusableBuffers() {
    return reusableBuffers;
  }

  public SealKey sealKey(int shuffleId) {
    return new SealKey(applicationKey.get(), shuffleId);
  }

  private DeliveryContext context(int shuffleId, DeliverySpec spec, TaskContext task) {
    counters.watch(task, shuffleId);
    SealKey key = spec.sealed() ? sealKey(shuffleId) : null;
    return new DeliveryContext(shuffleId, spec, commits(spec.backend()), key, counters, task);
  }

  private byte[] findKey() {
    return Scala.optional(env.securityManager().getIOEncryptionKey())
        .orElseGet(() -> new CoordinatorClient(env).sealKey());
  }

  private synchronized CommitProtocol commits(String backend) {
    return byBackend.computeIfAbsent(backend, name -> start(new Backends().named(name)));
  }

  private CommitProtocol start(ShuffleBackend backend) {
    return switch (backend.storage()) {
      case EXECUTOR -> new ExecutorCommits(backend.startExecutor(env.conf()), env);
      case SERVICE ->
          new ServiceCommits(backend.startExecutor(env.conf()), new CoordinatorClient(env));
      case OBJECTS ->
          new ObjectCommits(backend.startExecutor(env.conf()), new CoordinatorClient(env));
    };
  }

  private synchronized void closeBackends() {
    byBackend.values().forEach(commits -> commits.backend().close());
    byBackend.clear();
  }
}
