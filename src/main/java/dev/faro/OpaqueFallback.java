package dev.faro;

import dev.faro.config.FallbackReason;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.delivery.Backends;
import dev.faro.delivery.DeliveryOptions;
import dev.faro.delivery.DeliverySpec;
import dev.faro.delivery.driver.PlaceholderHosts;
import dev.faro.metrics.Events;
import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.ShuffleMetric;
import dev.faro.opaque.BlockFetchers;
import dev.faro.opaque.OpaqueHandle;
import dev.faro.opaque.OpaqueMeters;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.runtime.OutageFallback;
import dev.faro.spi.ShuffleBackend;
import dev.faro.sql.plan.SessionSettings;
import dev.faro.util.Warnings;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Registers RDD shuffles, and SQL exchanges that Faro does not write as columns, with Faro's
 * backend when {@code spark.faro.fallback} is {@code backend}. They are called opaque shuffles,
 * because Faro stores their serialized records without looking inside.
 */
final class OpaqueFallback {
  private final DriverRuntime runtime;
  private final Warnings warnings = new Warnings();

  OpaqueFallback(DriverRuntime runtime) {
    this.runtime = runtime;
  }

  /**
   * Registers the shuffle with the active session's backend, or returns nothing if it must stay on
   * the sort shuffle.
   */
  <K, V, C> Optional<ShuffleHandle> register(int shuffleId, ShuffleDependency<K, V, C> dependency) {
    SparkContext spark = dependency.rdd().context();
    SQLConf session = SQLConf.get();
    Setting.Source settings = SessionSettings.of(session, runtime.conf());
    ShuffleBackend backend = runtime.backends().select(settings, runtime.conf());

    Optional<FallbackReason> reason =
        BlockFetchers.fallbackReason(runtime.conf())
            .or(() -> Backends.fallbackReason(backend, runtime.conf()));
    if (reason.isPresent()) {
      warnings.warn(
          new FallbackPolicy(runtime.conf())
              .declineOpaqueShuffle(reason.get(), Settings.STRICT.from(settings)));
      Events.postFallback(dependency.rdd(), session, reason.get(), /* leftToSpark= */ true);
      return Optional.empty();
    }

    int partitions = dependency.partitioner().numPartitions();
    OutageFallback.requireNone(runtime, backend.name(), partitions);
    DeliverySpec spec =
        runtime.newSpec(
            backend.name(), dependency.rdd(), partitions, DeliveryOptions.from(settings));
    runtime.register(dependency, spec);
    if (runtime.isRemote(shuffleId)) {
      PlaceholderHosts.keepOutOfPreferredLocations(spark);
    }
    OpaqueMeters meters = OpaqueMeters.register(spark);
    postStartEvent(shuffleId, dependency, spec, meters, session);
    return Optional.of(new OpaqueHandle<>(shuffleId, dependency, spec, meters));
  }

  private static void postStartEvent(
      int shuffleId,
      ShuffleDependency<?, ?, ?> dependency,
      DeliverySpec spec,
      OpaqueMeters meters,
      SQLConf session) {
    SparkContext spark = dependency.rdd().context();
    String origin =
        "%s, by %s"
            .formatted(
                dependency.rdd().getCreationSite(),
                dependency.serializer().getClass().getSimpleName());
    spark
        .listenerBus()
        .post(
            new FaroEvent.OpaqueShuffleStarted(
                FaroEvent.FORMAT_VERSION,
                shuffleId,
                Events.executionId(spark),
                spec.backend(),
                spec.sealed(),
                Events.planText(origin, session),
                spec.maps(),
                spec.partitions(),
                meters.mapTasks().id(),
                Events.withRequests(
                    Map.of(
                        ShuffleMetric.ROWS.key(),
                        meters.rows().id(),
                        ShuffleMetric.BYTES.key(),
                        meters.bytes().id(),
                        ShuffleMetric.FRAMES.key(),
                        meters.frames().id(),
                        ShuffleMetric.SPARK_BYTES.key(),
                        meters.sparkBytes().id()),
                    spec.requests())));
  }
}
