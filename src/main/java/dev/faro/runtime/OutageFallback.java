package dev.faro.runtime;

import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import dev.faro.delivery.Backends;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Describes why a shuffle that was planned for a remote backend is written to executors' disks
 * instead: the backend is unavailable, or one of its own settings says so.
 *
 * @param problem a sentence, for logs and errors
 * @param label what the executed plan shows as its backend
 */
public record OutageFallback(String problem, String label, FallbackReason reason) {
  private static final Logger LOG = LoggerFactory.getLogger(OutageFallback.class);

  /**
   * Checks the planned backend, and returns the fallback if the shuffle must move to local files.
   * Throws if it must move but {@link FallbackPolicy} forbids that.
   */
  public static Optional<OutageFallback> find(
      DriverRuntime runtime, String backend, boolean strict, int partitions) {
    ShuffleBackend planned = runtime.backends().named(backend);
    Optional<OutageFallback> fallback =
        planned
            .demandsLocal(runtime.conf(), partitions)
            .map(reason -> forSetting(planned.name(), reason))
            .or(() -> runtime.outage(planned).map(outage -> forOutage(planned.name(), outage)));
    if (fallback.isPresent()) {
      String problem = fallback.get().problem();
      new FallbackPolicy(runtime.conf())
          .checkMoveToLocal(problem, planned, runtime.backends().named(Backends.LOCAL), strict);
      LOG.warn("{}. This shuffle uses the local backend.", problem);
    }
    return fallback;
  }

  /**
   * Throws if the backend cannot take the shuffle. This is for opaque shuffles, which never move to
   * local files.
   */
  public static void requireNone(DriverRuntime runtime, String backend, int partitions) {
    var unused = find(runtime, backend, /* strict= */ true, partitions);
  }

  private static OutageFallback forSetting(String backend, String reason) {
    return new OutageFallback(
        "The %s backend must not be used: %s".formatted(backend, reason),
        "%s (%s)".formatted(Backends.LOCAL, reason),
        new FallbackReason(
            "A setting ruled the %s backend out, so Faro used local files".formatted(backend),
            reason,
            "Change the setting that is named, unless that is what it is for."));
  }

  private static OutageFallback forOutage(String backend, String outage) {
    return new OutageFallback(
        "The %s backend is unavailable: %s".formatted(backend, outage),
        "%s (%s at %s)".formatted(Backends.LOCAL, backend, outage),
        new FallbackReason(
            "The %s backend was unavailable, so Faro used local files".formatted(backend),
            outage,
            "Check the service and its address. If it is only slow to answer, raise %s."
                .formatted(Settings.PROBE_TIMEOUT.key())));
  }
}
