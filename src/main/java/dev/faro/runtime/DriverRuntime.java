package dev.faro.runtime;

import dev.faro.config.Setting;
import dev.faro.delivery.Backends;
import dev.faro.delivery.driver.CoordinatorEndpoint;
import dev.faro.delivery.driver.ExecutorRelease;
import dev.faro.delivery.driver.RemoteShuffles;
import dev.faro.delivery.driver.ServiceProbe;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.shim.Scala;
import dev.faro.shim.SparkLine;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.ShuffleBackend;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;

/** Faro on the driver. It starts nothing until a shuffle needs a remote service. */
public final class DriverRuntime implements AutoCloseable {
  /** The shuffle manager, as the packages below it see it. */
  public interface Owner {
    DriverRuntime coordinator();
  }

  private final SparkConf conf;
  private final Backends backends = new Backends();
  private final Map<String, ServiceProbe> services = new HashMap<>();
  private volatile @Nullable RemoteShuffles shuffles;
  private boolean closed;

  public DriverRuntime(SparkConf conf) {
    this.conf = conf;
  }

  /** The running application's coordinator, if Faro is its shuffle manager. */
  public static Optional<DriverRuntime> current() {
    SparkEnv env = SparkEnv.get();
    return env != null && SparkLine.shuffleManager(env) instanceof Owner owner
        ? Optional.of(owner.coordinator())
        : Optional.empty();
  }

  public SparkConf conf() {
    return conf;
  }

  public Backends backends() {
    return backends;
  }

  /** Why a backend cannot take a shuffle now. This may wait for the probe's timeout. */
  public Optional<String> outage(ShuffleBackend backend) {
    if (backend.storage() == ShuffleBackend.Storage.EXECUTOR) {
      return Optional.empty();
    }
    try {
      return service(backend).outage();
    } catch (InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  public void registerRemote(ShuffleDependency<?, ?, ?> dependency, ExchangeSpec spec) {
    serve(dependency.rdd().context())
        .add(dependency, spec, service(backends.named(spec.backend())).driver());
  }

  /** Whether a shuffle's output is in a service. */
  public boolean isRemote(int shuffleId) {
    RemoteShuffles known = shuffles;
    return known != null && known.find(shuffleId) != null;
  }

  /** Removes a shuffle's remote data, if it has any. */
  public void unregister(int shuffleId) {
    ifServing(known -> known.clean(shuffleId));
  }

  int remoteShuffleCount() {
    RemoteShuffles known = shuffles;
    return known == null ? 0 : known.size();
  }

  @Override
  public synchronized void close() {
    closed = true;
    ifServing(RemoteShuffles::close);
    services.values().forEach(service -> service.driver().close());
    services.clear();
  }

  private synchronized ServiceProbe service(ShuffleBackend backend) {
    if (closed) {
      throw new IllegalStateException("The SparkContext has stopped");
    }
    return services.computeIfAbsent(backend.name(), name -> start(backend));
  }

  private ServiceProbe start(ShuffleBackend backend) {
    BackendDriver driver = backend.startDriver(conf);
    driver.onStopDemand(
        (generation, reason) -> ifServing(known -> known.cancelStageWriting(generation, reason)));
    return new ServiceProbe(driver, Setting.Source.of(conf), System::nanoTime);
  }

  private synchronized RemoteShuffles serve(SparkContext spark) {
    RemoteShuffles known = shuffles;
    if (known == null) {
      known = new RemoteShuffles(spark);
      CoordinatorEndpoint.start(spark.env().rpcEnv(), known);
      ExecutorRelease.install(spark, this::isRemote);
      shuffles = known;
    }
    return known;
  }

  private void ifServing(Consumer<RemoteShuffles> action) {
    Optional.ofNullable(shuffles).ifPresent(action);
  }
}
