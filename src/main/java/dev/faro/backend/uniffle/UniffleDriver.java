package dev.faro.backend.uniffle;

import dev.faro.backend.common.ClientThreads;
import dev.faro.shim.Scala;
import dev.faro.spi.BackendDriver;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.uniffle.common.exception.RssException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The driver side of the {@code uniffle} backend. It registers the application with Uniffle when
 * that is first needed, and then keeps it alive with heartbeats.
 */
final class UniffleDriver implements BackendDriver {
  private static final Logger LOG = LoggerFactory.getLogger(UniffleDriver.class);

  private final UniffleSettings settings;
  private final String appId;
  private final ThreadFactory threads =
      ClientThreads.named("faro-uniffle-driver", UniffleDriver.class.getClassLoader());

  /** There are two threads, so that a slow removal does not delay a heartbeat. */
  private final ScheduledExecutorService background = Executors.newScheduledThreadPool(2, threads);

  private volatile @Nullable UniffleApplication application;

  UniffleDriver(SparkConf conf) {
    settings = UniffleSettings.of(conf);
    appId =
        "faro-%s-%s"
            .formatted(
                conf.get("spark.app.id", "app"), UUID.randomUUID().toString().substring(0, 8));
  }

  @Override
  public Optional<String> outage() {
    try {
      join().requireServers();
      return Optional.empty();
    } catch (RssException | IllegalArgumentException | IllegalStateException e) {
      return Optional.of("cannot take a shuffle: " + e.getMessage());
    } catch (InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  @Override
  public boolean hasStandby() {
    return Coordinators.listed(settings).hasStandby();
  }

  @Override
  public String endpoint() {
    return settings.coordinators();
  }

  @Override
  public Map<String, String> register(int generationId, int maps, int partitions) {
    try {
      return join().register(generationId, partitions);
    } catch (InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  @Override
  public void remove(int generationId) {
    UniffleApplication joined = application;
    if (joined != null) {
      background.execute(
          () -> runOrWarn("remove a shuffle", () -> joined.unregister(generationId)));
    }
  }

  @Override
  public void close() {
    background.shutdownNow();
    UniffleApplication joined = application;
    if (joined != null) {
      ClientThreads.stopWithin(threads, () -> runOrWarn("remove the application", joined::leave));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A heartbeat logs its own failure.
  private synchronized UniffleApplication join() throws InterruptedException {
    UniffleApplication joined = application;
    if (joined == null) {
      joined = UniffleApplication.join(appId, settings);
      application = joined;
      Runnable beat = joined::heartbeat;
      long millis = joined.settings().heartbeatMillis();
      background.scheduleWithFixedDelay(
          () -> runOrWarn("send a heartbeat", beat), millis / 2, millis, TimeUnit.MILLISECONDS);
      LOG.info("Uniffle at {} knows this application as {}", endpoint(), appId);
    }
    return joined;
  }

  private static void runOrWarn(String what, Runnable call) {
    try {
      call.run();
    } catch (RuntimeException e) {
      LOG.warn("Uniffle's client could not {}", what, e);
    }
  }
}
