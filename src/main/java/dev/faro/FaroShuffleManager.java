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
 * Turns Faro on, when it is named in {@code spark.shuffle.manager}.
 *
 * <p>It is Spark's sort shuffle for every shuffle that Faro does not carry, and extends it because
 * Spark copies each row for a manager of any other class. The exchanges that Faro carries bring
 * their own writer and reader.
 *
 * <p>{@code spark.faro.fallback} can send those other shuffles to the backend as opaque frames, or
 * to Celeborn's manager. Neither needs copies, because both serialize each row as it arrives.
 */
public final class FaroShuffleManager extends SortShuffleManager implements DriverRuntime.Owner {
  /** Missing if Faro is switched off and could not start. This is then Spark's manager alone. */
  private final @Nullable DriverRuntime runtime;

  private final IndexShuffleBlockResolver resolver;
  private final @Nullable OpaqueFallback opaque;
  private final @Nullable ShuffleManager fallback;

  /** Told to drop a shuffle that it never had, Celeborn's manager would try to commit it first. */
  private final Set<Integer> fallbackShuffles = ConcurrentHashMap.newKeySet();

  /** Spark calls this, on the driver and on executors. */
  public FaroShuffleManager(SparkConf conf, boolean isDriver) {
    super(conf);
    runtime = OffSwitch.guard(conf, () -> start(conf, isDriver)).orElse(null);
    IndexShuffleBlockResolver sparks = super.shuffleBlockResolver();
    resolver =
        isDriver && runtime != null ? DriverResolver.of(sparks, conf, runtime::isRemote) : sparks;
    FallbackPolicy policy = new FallbackPolicy(conf);
    opaque = runtime != null && policy.sendsOpaqueFrames() ? new OpaqueFallback(runtime) : null;
    fallback = policy.usesCelebornManager() ? CelebornManagerLoader.start(conf, isDriver) : null;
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
    } else if (fallback == null || columnar) {
      return super.registerShuffle(shuffleId, dependency);
    }
    CelebornManagerLoader.requireReadable(dependency.serializer());
    ShuffleHandle handle = fallback.registerShuffle(shuffleId, dependency);
    fallbackShuffles.add(shuffleId);
    return handle;
  }

  @Override
  @SuppressWarnings("unchecked") // Spark's handles do not carry their types.
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    if (handle instanceof OpaqueHandle<?, ?, ?> shuffle) {
      return (ShuffleWriter<K, V>) shuffle.writer(task, metrics);
    } else if (fallback == null || !CelebornManagerLoader.issued(handle)) {
      return super.getWriter(handle, mapId, task, metrics);
    }
    fallbackShuffles.add(handle.shuffleId());
    return fallback.getWriter(handle, mapId, task, metrics);
  }

  @Override
  @SuppressWarnings("unchecked") // As above.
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
    } else if (fallback == null || !CelebornManagerLoader.issued(handle)) {
      return super.getReader(handle, startMap, endMap, startPartition, endPartition, task, metrics);
    }
    fallbackShuffles.add(handle.shuffleId());
    return fallback.getReader(
        handle, startMap, endMap, startPartition, endPartition, task, metrics);
  }

  @Override
  public boolean unregisterShuffle(int shuffleId) {
    if (fallback != null && fallbackShuffles.remove(shuffleId)) {
      return fallback.unregisterShuffle(shuffleId);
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
      if (fallback != null) {
        fallback.stop();
      }
    }
  }
}
