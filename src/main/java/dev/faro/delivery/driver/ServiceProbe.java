package dev.faro.delivery.driver;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.spi.BackendDriver;
import dev.faro.util.TimedCall;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/**
 * Checks from the driver, with a timeout, whether a remote shuffle service or object store is
 * available.
 */
public final class ServiceProbe {
  private final BackendDriver driver;
  private final Duration probeTimeout;
  private final Duration failoverTimeout;
  private final Duration recheckInterval;
  private final LongSupplier nanoClock;

  private Optional<String> outage = Optional.empty();
  private long outageNanos;

  public ServiceProbe(BackendDriver driver, Setting.Source settings, LongSupplier nanoClock) {
    this.driver = driver;
    this.probeTimeout = Settings.PROBE_TIMEOUT.from(settings);
    this.failoverTimeout = Settings.FAILOVER_TIMEOUT.from(settings);
    this.recheckInterval = Settings.RECHECK_INTERVAL.from(settings);
    this.nanoClock = nanoClock;
  }

  /**
   * Says why the service is unavailable, if it is. Only an outage is cached, because only that
   * answer is slow to get.
   */
  public synchronized Optional<String> outage() throws InterruptedException {
    if (outage.isEmpty() || nanoClock.getAsLong() - outageNanos >= recheckInterval.toNanos()) {
      outage = probe().map(reason -> driver.endpoint() + " " + reason);
      outageNanos = nanoClock.getAsLong();
    }
    return outage;
  }

  private Optional<String> probe() throws InterruptedException {
    try (TimedCall<Optional<String>> answer = new TimedCall<>("faro-probe", driver::outage)) {
      try {
        return answer.await(probeTimeout);
      } catch (TimeoutException e) {
        if (!driver.hasStandby()) {
          return timedOut(probeTimeout, Settings.PROBE_TIMEOUT);
        }
        return answer.await(failoverTimeout);
      }
    } catch (TimeoutException e) {
      return timedOut(failoverTimeout, Settings.FAILOVER_TIMEOUT);
    } catch (ExecutionException e) {
      return Optional.of("could not be asked: " + e.getCause());
    }
  }

  private static Optional<String> timedOut(Duration limit, Setting<Duration> setting) {
    return Optional.of(
        "did not answer within %d ms (%s)".formatted(limit.toMillis(), setting.key()));
  }
}
