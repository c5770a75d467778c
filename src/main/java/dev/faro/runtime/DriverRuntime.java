package dev.faro.runtime;

import dev.faro.config.Setting;
import dev.faro.config.SparkSecurity;
import dev.faro.delivery.Backends;
import dev.faro.delivery.DeliveryOptions;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.RequestMeters;
import dev.faro.delivery.driver.CoordinatorEndpoint;
import dev.faro.delivery.driver.ExecutorRelease;
import dev.faro.delivery.driver.PlaceholderHosts;
import dev.faro.delivery.driver.RemoteShuffles;
import dev.faro.delivery.driver.ServiceProbe;
import dev.faro.shim.Managers;
import dev.faro.shim.Scala;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.ShuffleBackend;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/**
 * Holds all of Faro's state on the driver: its backends, their clients and the remote shuffles. It
 * starts nothing until a shuffle needs it.
 */
public final class DriverRuntime implements AutoCloseable {
  /**
   * Faro's shuffle manager implements this, so that other packages can reach the runtime without
   * depending on that class.
   */
  public interface Owner {
    /** Returns nothing if the application runs without Faro. */
    Optional<DriverRuntime> driverRuntime();
  }

  private record RunningService(BackendDriver driver, ServiceProbe probe) {}

  private final SparkConf conf;
  private final Backends backends = new Backends();
  private final Map<String, RunningService> services = new HashMap<>();
  private volatile @Nullable RemoteShuffles shuffles;
  private boolean closed;

  public DriverRuntime(SparkConf conf) {
    this.conf = conf;
  }

  /** Returns the context's runtime, if Faro is its shuffle manager. */
  public static Optional<DriverRuntime> of(SparkContext spark) {
    return Managers.blocking(spark.env()) instanceof Owner owner
        ? owner.driverRuntime()
        : Optional.empty();
  }

  public SparkConf conf() {
    return conf;
  }

  public Backends backends() {
    return backends;
  }

  /** Whether all map output of this application survives the loss of its executor. */
  public boolean hasReliableStorage() {
    return new FallbackPolicy(conf).hasReliableStorage(startUpBackend());
  }

  /**
   * Says why a backend is unavailable now, if it is. This may block until the health check times
   * out.
   */
  public Optional<String> outage(ShuffleBackend backend) {
    if (backend.storage() == ShuffleBackend.Storage.EXECUTOR) {
      return Optional.empty();
    }
    try {
      return service(backend).probe.outage();
    } catch (InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  /** Returns whether frames are encrypted. If they are, executors can fetch the key from now on. */
  public boolean prepareSeals(SparkContext spark) {
    boolean sealed = SparkSecurity.sealsFrames(conf);
    if (sealed) {
      startCoordinator(spark);
    }
    return sealed;
  }

  /** Returns what the tasks need in order to write and read a shuffle of this RDD. */
  public DeliverySpec newSpec(
      String backendName, RDD<?> input, int partitions, DeliveryOptions options) {
    ShuffleBackend backend = backends.named(backendName);
    new FallbackPolicy(conf).checkSessionBackend(backend, this::startUpBackend);
    return new DeliverySpec(
        backendName,
        backend.properties(conf),
        input.getNumPartitions(),
        partitions,
        prepareSeals(input.context()),
        options,
        backend.storage() == ShuffleBackend.Storage.OBJECTS
            ? RequestMeters.register(input.context())
            : null);
  }

  /** Registers a shuffle. This must be called before any of its tasks runs. */
  public void register(ShuffleDependency<?, ?, ?> dependency, DeliverySpec spec) {
    // Faro does not use push-based shuffle, so the scheduler must not wait for merged blocks.
    dependency.setShuffleMergeAllowed(false);
    ShuffleBackend backend = backends.named(spec.backend());
    if (backend.storage() != ShuffleBackend.Storage.EXECUTOR) {
      PlaceholderHosts.keepOutOfExcludedNodes(dependency.rdd().context());
      startCoordinator(dependency.rdd().context())
          .add(dependency, spec, backend.storage(), service(backend).driver);
    }
  }

  /** Whether a shuffle's map output is in a remote shuffle service or an object store. */
  public boolean isRemote(int shuffleId) {
    RemoteShuffles known = shuffles;
    return known != null && known.find(shuffleId) != null;
  }

  /** Removes a shuffle's remote data, if it has any. */
  public void unregister(int shuffleId) {
    ifCoordinatorRuns(known -> known.clean(shuffleId));
  }

  @Override
  public synchronized void close() {
    closed = true;
    ifCoordinatorRuns(RemoteShuffles::close);
    services.values().forEach(service -> service.driver.close());
    services.clear();
  }

  private ShuffleBackend startUpBackend() {
    return backends.askedFor(Setting.Source.of(conf), conf);
  }

  private synchronized RunningService service(ShuffleBackend backend) {
    if (closed) {
      throw new IllegalStateException("The SparkContext has stopped");
    }
    return services.computeIfAbsent(backend.name(), name -> start(backend));
  }

  private RunningService start(ShuffleBackend backend) {
    BackendDriver driver = backend.startDriver(conf);
    driver.onStopDemand(
        (generation, reason) ->
            ifCoordinatorRuns(known -> known.cancelStageWriting(generation, reason)));
    return new RunningService(
        driver, new ServiceProbe(driver, Setting.Source.of(conf), System::nanoTime));
  }

  private synchronized RemoteShuffles startCoordinator(SparkContext spark) {
    RemoteShuffles known = shuffles;
    if (known == null) {
      known = new RemoteShuffles(spark);
      CoordinatorEndpoint.start(spark.env().rpcEnv(), known);
      ExecutorRelease.install(spark, this::isRemote);
      shuffles = known;
    }
    return known;
  }

  private void ifCoordinatorRuns(Consumer<RemoteShuffles> action) {
    Optional.ofNullable(shuffles).ifPresent(action);
  }
}
