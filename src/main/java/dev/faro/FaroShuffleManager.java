package dev.faro;

import dev.faro.backend.celeborn.CelebornManagerLoader;
import dev.faro.delivery.read.ReadRange;
import dev.faro.opaque.OpaqueHandle;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.shim.DriverResolver;
import dev.faro.shim.FaroJar;
import dev.faro.shim.WriteProcessor;
import dev.faro.ui.Monitoring;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.jspecify.annotations.Nullable;

/**
 * This shuffle manager turns Faro on when it is named in {@code spark.shuffle.manager}.
 *
 * <p>The SQL exchanges that Faro replaces bring their own writer and reader. Every other shuffle
 * uses Spark's sort shuffle. This class extends that manager, instead of wrapping it, because Spark
 * copies each row for a manager of any other class.
 *
 * <p>{@code spark.faro.fallback} can send those other shuffles to Faro's backend as serialized
 * records, or to Celeborn's manager. Neither needs the copies, because both serialize each row as
 * it arrives.
 */
public final class FaroShuffleManager extends SortShuffleManager implements DriverRuntime.Owner {
  /**
   * This is null if Faro is switched off and could not start. This class then acts as Spark's sort
   * shuffle manager.
   */
  private final @Nullable DriverRuntime runtime;

  private final IndexShuffleBlockResolver resolver;
  private final @Nullable OpaqueFallback opaque;
  private final @Nullable ShuffleManager celebornManager;

  /**
   * These are the shuffles that Celeborn's manager knows. If it were told to unregister any other,
   * it would first try to commit it.
   */
  private final Set<Integer> celebornShuffles = ConcurrentHashMap.newKeySet();

  /** Spark calls this, on the driver and on executors. */
  public FaroShuffleManager(SparkConf conf, boolean isDriver) {
    super(conf);
    runtime = OffSwitch.guard(conf, () -> start(conf, isDriver)).orElse(null);
    IndexShuffleBlockResolver sortResolver = super.shuffleBlockResolver();
    resolver =
        isDriver && runtime != null
            ? DriverResolver.of(sortResolver, conf, runtime::isRemote)
            : sortResolver;
    FallbackPolicy policy = new FallbackPolicy(conf);
    opaque = runtime != null && policy.sendsOpaqueFrames() ? new OpaqueFallback(runtime) : null;
    celebornManager =
        policy.usesCelebornManager() ? CelebornManagerLoader.start(conf, isDriver) : null;
  }

  private static DriverRuntime start(SparkConf conf, boolean isDriver) {
    FaroJar.requireMatch();
    DriverRuntime started = new DriverRuntime(conf);
    if (isDriver) {
      Activation.apply(conf, started.backends());
    }
    return started;
  }

  /** Internal to Faro. */
  @Override
  public Optional<DriverRuntime> driverRuntime() {
    return Optional.ofNullable(runtime);
  }

  @Override
  public IndexShuffleBlockResolver shuffleBlockResolver() {
    return resolver;
  }

  @Override
  public <K, V, C> ShuffleHandle registerShuffle(
      int shuffleId, ShuffleDependency<K, V, C> dependency) {
    if (runtime == null) {
      return super.registerShuffle(shuffleId, dependency);
    }
    Monitoring.start(dependency.rdd().context());
    boolean columnar = dependency.shuffleWriterProcessor() instanceof WriteProcessor;
    if (opaque != null && !columnar) {
      return opaque
          .register(shuffleId, dependency)
          .orElseGet(() -> super.registerShuffle(shuffleId, dependency));
    } else if (celebornManager == null || columnar) {
      return super.registerShuffle(shuffleId, dependency);
    }
    CelebornManagerLoader.requireReadable(dependency.serializer());
    ShuffleHandle handle = celebornManager.registerShuffle(shuffleId, dependency);
    celebornShuffles.add(shuffleId);
    return handle;
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's handles do not carry their types.
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    if (handle instanceof OpaqueHandle<?, ?, ?> shuffle) {
      return (ShuffleWriter<K, V>) shuffle.writer(task, metrics);
    } else if (celebornManager == null || !CelebornManagerLoader.issued(handle)) {
      return super.getWriter(handle, mapId, task, metrics);
    }
    celebornShuffles.add(handle.shuffleId());
    return celebornManager.getWriter(handle, mapId, task, metrics);
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's handles do not carry their types.
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMap,
      int endMap,
      int startPartition,
      int endPartition,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    if (handle instanceof OpaqueHandle<?, ?, ?> shuffle) {
      ReadRange range = new ReadRange(startMap, endMap, startPartition, endPartition);
      return (ShuffleReader<K, C>) shuffle.reader(range, task, metrics);
    } else if (celebornManager == null || !CelebornManagerLoader.issued(handle)) {
      return super.getReader(handle, startMap, endMap, startPartition, endPartition, task, metrics);
    }
    celebornShuffles.add(handle.shuffleId());
    return celebornManager.getReader(
        handle, startMap, endMap, startPartition, endPartition, task, metrics);
  }

  @Override
  public boolean unregisterShuffle(int shuffleId) {
    if (celebornManager != null && celebornShuffles.remove(shuffleId)) {
      return celebornManager.unregisterShuffle(shuffleId);
    }
    if (runtime != null) {
      runtime.unregister(shuffleId);
    }
    return super.unregisterShuffle(shuffleId);
  }

  @Override
  public void stop() {
    try (runtime) {
      if (runtime != null) {
        ExecutorRuntime.stop();
      }
    } finally {
      super.stop();
      if (celebornManager != null) {
        celebornManager.stop();
      }
    }
  }
}
