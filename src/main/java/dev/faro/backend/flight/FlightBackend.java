package dev.faro.backend.flight;

import dev.faro.config.ShuffleTracking;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.ShuffleBackend;
import dev.faro.transport.Secret;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.util.Utils;

/**
 * The {@code flight} backend, which stores map output on the executor that wrote it and serves it
 * from that executor's own Arrow Flight server.
 */
public final class FlightBackend implements ShuffleBackend {
  static final String SECRET = "secret";

  /** The application's secret. Only the one in the driver's instance is used. */
  private final Secret secret = Secret.random();

  public FlightBackend() {}

  @Override
  public String name() {
    return "flight";
  }

  @Override
  public Storage storage() {
    return Storage.EXECUTOR;
  }

  @Override
  public Optional<String> objection(SparkConf conf) {
    if (Utils.isDynamicAllocationEnabled(conf) && !ShuffleTracking.isInForce(conf)) {
      return Optional.of(
          "dynamic allocation would release executors that serve flight output; turn %s on and %s off"
              .formatted(ShuffleTracking.KEY, ShuffleTracking.SERVICE_KEY));
    }
    return Optional.empty();
  }

  @Override
  public Map<String, String> properties(SparkConf conf) {
    return Map.of(SECRET, secret.export());
  }

  @Override
  public BackendExecutor startExecutor(SparkConf conf) {
    return new FlightExecutor(SparkEnv.get());
  }
}
