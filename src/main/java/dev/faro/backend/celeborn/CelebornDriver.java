package dev.faro.backend.celeborn;

import dev.faro.backend.common.ClientThreads;
import dev.faro.backend.common.Masters;
import dev.faro.config.Settings;
import dev.faro.spi.BackendDriver;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs Celeborn's {@code LifecycleManager} on the driver, and registers and removes shuffles with
 * it. The id of a generation (a stored copy of a shuffle) is its shuffle id in Celeborn.
 */
final class CelebornDriver implements BackendDriver {
  private static final Logger LOG = LoggerFactory.getLogger(CelebornDriver.class);

  private static final int MASTER_PORT = 9097;

  private final String masters;
  private final String advertisedHost;
  private final ThreadFactory threads;
  private final ExecutorService background;
  private final CelebornApi.Lifecycle lifecycle;
  private final Optional<SelfTest> selfTest;
  private final QuotaInterrupt quota;
  private volatile boolean interruptible;

  CelebornDriver(CelebornApi api, ClientBuild build, SparkConf conf) {
    masters = conf.get(CelebornSettings.MASTERS).trim();
    advertisedHost = Settings.CELEBORN_DRIVER_HOST.from(conf);
    threads = ClientThreads.named("faro-celeborn-driver", api.loader());
    background = Executors.newSingleThreadExecutor(threads);
    // When an application ends, a master deletes every key that starts with its id. So this id must
    // not start with Spark's, which Celeborn's own manager may be using, or with another id of
    // Faro's.
    String appId =
        "faro-%s-%s"
            .formatted(
                conf.get("spark.app.id", "app"), UUID.randomUUID().toString().substring(0, 8));
    Map<String, String> settings = CelebornSettings.forClient(conf);
    try {
      lifecycle =
          CompletableFuture.supplyAsync(() -> api.startLifecycle(appId, settings), background)
              .join();
    } catch (RuntimeException e) {
      background.shutdown();
      throw new IllegalStateException(
          "Celeborn's client did not start. Check the spark.celeborn.* settings: " + e.getMessage(),
          e);
    }
    Supplier<CelebornApi.Client> connection = () -> api.connect(lifecycle.address(), settings);
    selfTest =
        build.needsSelfTest()
            ? Optional.of(new SelfTest(connection, lifecycle, build.name()))
            : Optional.empty();
    quota = new QuotaInterrupt(connection);
    LOG.info("Celeborn at {} knows this application as {}", masters, appId);
  }

  @Override
  public Optional<String> outage() {
    return lifecycle.outage();
  }

  @Override
  public boolean hasStandby() {
    return Masters.parse(masters, MASTER_PORT).hasStandby();
  }

  @Override
  public void onStopDemand(BiConsumer<Integer, String> cancel) {
    interruptible = lifecycle.onQuotaInterrupt(cancel);
  }

  @Override
  public String endpoint() {
    return masters;
  }

  /**
   * This does not call the master, because the client registers a shuffle there at its first push.
   */
  @Override
  public Map<String, String> register(int generationId, int maps, int partitions) {
    selfTest.ifPresent(SelfTest::require);
    if (interruptible) {
      quota.issueIdsUpTo(generationId);
    }
    Map<String, String> address = new HashMap<>(lifecycle.address());
    if (!advertisedHost.isEmpty()) {
      address.put(CelebornApi.Lifecycle.HOST, advertisedHost);
    }
    return address;
  }

  /**
   * Removes the shuffle in the background, because Celeborn first commits an unfinished shuffle on
   * every worker.
   */
  @Override
  public void remove(int generationId) {
    background.execute(
        () -> {
          try {
            lifecycle.unregister(generationId, interruptible);
          } catch (RuntimeException e) {
            LOG.warn("Celeborn keeps shuffle {} until the application ends", generationId, e);
          }
        });
  }

  @Override
  public void close() {
    background.shutdownNow();
    ClientThreads.stopWithin(
        threads,
        () -> {
          quota.close();
          lifecycle.stop();
        });
  }
}
