package dev.faro.delivery.driver;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class ServiceProbeTest {
  private static final Duration RECHECK = Duration.ofSeconds(30);

  private final ScriptedDriver driver = new ScriptedDriver();
  private final AtomicLong clock = new AtomicLong();
  private final ServiceProbe service = service("60s", "60s");

  @Test
  void goodNewsIsNotRemembered() throws InterruptedException {
    assertThat(service.outage()).isEmpty();
    driver.answer = () -> Optional.of("is down");
    assertThat(service.outage()).hasValue("the-master is down");
  }

  @Test
  void anOutageIsRememberedUntilTheRecheck() throws InterruptedException {
    driver.answer = () -> Optional.of("is down");
    assertThat(service.outage()).isPresent();
    driver.answer = Optional::empty;
    clock.addAndGet(RECHECK.toNanos() - 1);
    assertThat(service.outage()).hasValue("the-master is down");
    assertThat(driver.probes).hasValue(1);
    clock.incrementAndGet();
    assertThat(service.outage()).isEmpty();
  }

  @Test
  void aProbeThatThrowsIsAnOutage() throws InterruptedException {
    driver.answer =
        () -> {
          throw new IllegalStateException("broken");
        };
    assertThat(service.outage())
        .hasValue("the-master could not be asked: java.lang.IllegalStateException: broken");
  }

  @Test
  void aProbeThatHangsIsGivenUp() throws InterruptedException {
    CompletableFuture<Optional<String>> late = new CompletableFuture<>();
    driver.answer = late::join;
    try {
      assertThat(service("50ms", "60s").outage())
          .hasValue("the-master did not answer within 50 ms (spark.faro.backend.probeTimeout)");
    } finally {
      late.complete(Optional.empty());
    }
  }

  @Test
  void aProbeIsGivenTimeToFindAnotherMaster() throws InterruptedException {
    CompletableFuture<Optional<String>> late = new CompletableFuture<>();
    driver.answer = late::join;
    driver.standby = () -> late.complete(Optional.empty());

    assertThat(service("10ms", "60s").outage()).isEmpty();
  }

  @Test
  void aFailoverThatNeverEndsIsGivenUp() throws InterruptedException {
    CompletableFuture<Optional<String>> late = new CompletableFuture<>();
    driver.answer = late::join;
    driver.standby = () -> true;
    try {
      assertThat(service("10ms", "20ms").outage())
          .hasValue("the-master did not answer within 20 ms (spark.faro.backend.failoverTimeout)");
    } finally {
      late.complete(Optional.empty());
    }
  }

  private ServiceProbe service(String probeTimeout, String failoverTimeout) {
    Map<String, String> settings =
        Map.of(
            "spark.faro.backend.probeTimeout", probeTimeout,
            "spark.faro.backend.failoverTimeout", failoverTimeout,
            "spark.faro.backend.recheckInterval", RECHECK.toSeconds() + "s");
    return new ServiceProbe(driver, settings::get, clock::get);
  }
}
