package dev.faro.sql.exec;

import dev.faro.config.Fallback;
import dev.faro.config.Objection;
import dev.faro.config.Settings;
import dev.faro.delivery.Backends;
import dev.faro.runtime.DriverRuntime;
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
record Diversion(String problem, String label, Objection decline) {
  private static final Logger LOG = LoggerFactory.getLogger(Diversion.class);

  /** Throws if the service will not take the shuffle, and local files must not. */
  static Optional<Diversion> find(
      DriverRuntime coordinator, PlannedExchange decision, int partitions) {
    ShuffleBackend planned = coordinator.backends().named(decision.backend());
    Optional<Diversion> diversion =
        planned
            .demandsLocal(coordinator.conf(), partitions)
            .map(reason -> onDemand(planned.name(), reason))
            .or(() -> coordinator.outage(planned).map(outage -> forOutage(planned.name(), outage)));
    diversion.ifPresent(found -> found.take(coordinator, planned, decision.strict()));
    return diversion;
  }

  private static Diversion onDemand(String backend, String reason) {
    return new Diversion(
        "The %s backend must not be used: %s".formatted(backend, reason),
        "%s (%s)".formatted(Backends.LOCAL, reason),
        Objection.ruledOut(backend, reason));
  }

  private static Diversion forOutage(String backend, String outage) {
    return new Diversion(
        "The %s backend is unavailable: %s".formatted(backend, outage),
        "%s (%s at %s)".formatted(Backends.LOCAL, backend, outage),
        Objection.outage(backend, outage));
  }

  private void take(DriverRuntime coordinator, ShuffleBackend planned, boolean strict) {
    SparkConf conf = coordinator.conf();
    if (Settings.FALLBACK.from(conf) == Fallback.CELEBORN) {
      throw new IllegalStateException(
          "%s. %s is celeborn, which rules out local disk; restore the service, or set it to sort."
              .formatted(problem, Settings.FALLBACK.key()));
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
    Optional<String> objection =
        Backends.objection(coordinator.backends().named(Backends.LOCAL), conf);
    if (objection.isPresent()) {
      throw new IllegalStateException(
          problem + ", and local files cannot stand in: " + objection.get());
    }
    LOG.warn("{}. This shuffle uses the local backend.", problem);
  }
}
