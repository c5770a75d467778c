package dev.faro.exchange;

import dev.faro.config.Settings;
import dev.faro.spi.BackendDriver;
import dev.faro.util.Waits;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;

/** A remote backend's driver half, and whether its service is up. */
final class Service {
  private final BackendDriver driver;
  private final Duration probeTimeout;
  private final Duration recheckInterval;
  private final LongSupplier nanoClock;

  private Optional<String> outage = Optional.empty();
  private long outageNanos;

  Service(
      BackendDriver driver,
      Duration probeTimeout,
      Duration recheckInterval,
      LongSupplier nanoClock) {
    this.driver = driver;
    this.probeTimeout = probeTimeout;
    this.recheckInterval = recheckInterval;
    this.nanoClock = nanoClock;
  }

  BackendDriver driver() {
    return driver;
  }

  /** Why a shuffle cannot start now. Only bad news is remembered, since only it is slow to get. */
  synchronized Optional<String> outage() throws InterruptedException {
    if (outage.isEmpty() || nanoClock.getAsLong() - outageNanos >= recheckInterval.toNanos()) {
      outage = probe().map(reason -> driver.endpoint() + " " + reason);
      outageNanos = nanoClock.getAsLong();
    }
    return outage;
  }

  private Optional<String> probe() throws InterruptedException {
    try {
      return Waits.within(probeTimeout, "faro-probe", driver::outage);
    } catch (TimeoutException e) {
      return Optional.of(
          "did not answer within %d ms (%s)"
              .formatted(probeTimeout.toMillis(), Settings.PROBE_TIMEOUT.key()));
    } catch (ExecutionException e) {
      return Optional.of("could not be asked: " + e.getCause());
    }
  }
}
