package dev.faro.runtime;

import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import dev.faro.delivery.Backends;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Why a shuffle that was planned for a service goes to local files.
 *
 * @param problem a sentence, for logs and errors
 * @param label what the executed plan shows as its backend
 */
public record OutageFallback(String problem, String label, FallbackReason objection) {
  private static final Logger LOG = LoggerFactory.getLogger(OutageFallback.class);

  /** Throws if the service will not take the shuffle, and local files must not. */
  public static Optional<OutageFallback> find(
      DriverRuntime runtime, String backend, boolean strict, int partitions) {
    ShuffleBackend planned = runtime.backends().named(backend);
    Optional<OutageFallback> diversion =
        planned
            .demandsLocal(runtime.conf(), partitions)
            .map(reason -> onDemand(planned.name(), reason))
            .or(() -> runtime.outage(planned).map(outage -> forOutage(planned.name(), outage)));
    if (diversion.isPresent()) {
      String problem = diversion.get().problem();
      new FallbackPolicy(runtime.conf())
          .checkMoveToLocal(problem, planned, runtime.backends().named(Backends.LOCAL), strict);
      LOG.warn("{}. This shuffle uses the local backend.", problem);
    }
    return diversion;
  }

  /** For a fallback other than the sort shuffle, which rules local files out. */
  public static void requireNone(DriverRuntime runtime, String backend, int partitions) {
    var unused = find(runtime, backend, /* strict= */ true, partitions);
  }

  private static OutageFallback onDemand(String backend, String reason) {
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
