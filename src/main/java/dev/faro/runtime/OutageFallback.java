package dev.faro.runtime;

import dev.faro.config.Fallback;
import dev.faro.config.FallbackReason;
import dev.faro.config.Settings;
import dev.faro.config.StrictModeException;
import dev.faro.delivery.Backends;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;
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
    diversion.ifPresent(found -> found.take(runtime, planned, strict));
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

  private void take(DriverRuntime runtime, ShuffleBackend planned, boolean strict) {
    SparkConf conf = runtime.conf();
    Fallback fallback = Settings.FALLBACK.from(conf);
    if (fallback != Fallback.SORT) {
      throw new IllegalStateException(
          "%s. %s, which rules out local disk; restore the service, or set it to sort."
              .formatted(problem, fallback.asSetting()));
    }
    Optional<String> ban = planned.forbidsLocal(conf);
    if (ban.isPresent()) {
      throw new IllegalStateException(
          "%s. %s, which rules out local disk; restore the service, or remove that setting."
              .formatted(problem, ban.get()));
    }
    if (strict) {
      throw new StrictModeException(problem, "the local backend");
    }
    Optional<FallbackReason> toLocal =
        Backends.objection(runtime.backends().named(Backends.LOCAL), conf);
    if (toLocal.isPresent()) {
      throw new IllegalStateException(
          problem + ", and local files cannot stand in: " + toLocal.get().detail());
    }
    LOG.warn("{}. This shuffle uses the local backend.", problem);
  }
}
