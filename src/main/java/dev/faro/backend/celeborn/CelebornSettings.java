package dev.faro.backend.celeborn;

import static dev.faro.config.Flags.isOn;

import dev.faro.config.Settings;
import dev.faro.config.SparkSecurity;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import scala.Tuple2;

/**
 * Converts an application's {@code spark.celeborn.*} settings for Celeborn's client, and checks
 * them against Spark's security settings.
 */
final class CelebornSettings {
  static final String MASTERS = "spark.celeborn.master.endpoints";

  private static final String PREFIX = "spark.celeborn.";
  private static final String AUTHENTICATION = PREFIX + "auth.enabled";

  private CelebornSettings() {}

  static Map<String, String> forClient(SparkConf conf) {
    Map<String, String> settings = new HashMap<>();
    // The client waits for acknowledgements by polling, by default every 50 ms.
    settings.put("celeborn.client.push.limit.inFlight.sleepInterval", "1ms");
    for (Tuple2<String, String> entry : conf.getAllWithPrefix(PREFIX)) {
      settings.put("celeborn." + entry._1(), entry._2());
    }
    // Frames are compressed already, and the client's reader skips a batch that it cannot
    // decompress.
    settings.put("celeborn.client.shuffle.compression.codec", "NONE");
    settings.put("celeborn.client.shuffle.partition.type", "REDUCE");
    // These features, new in 0.6, need Celeborn's own reader or shuffle manager, which Faro does
    // not use.
    settings.put("celeborn.client.shuffle.integrityCheck.enabled", "false");
    settings.put("celeborn.client.adaptive.optimizeSkewedPartitionRead.enabled", "false");
    settings.put("celeborn.client.spark.shuffle.getReducerFileGroup.broadcast.enabled", "false");
    settings.put("celeborn.client.spark.stageRerun.enabled", "false");
    return settings;
  }

  /**
   * Says so if Spark authenticates and Celeborn does not. Encrypting the map output is not enough,
   * because the client opens a port on the driver.
   */
  static Optional<String> authenticationGap(SparkConf conf) {
    return SparkSecurity.bindsServices(conf) && !isOn(conf, AUTHENTICATION)
        ? Optional.of(
            "spark.authenticate is on, but neither %s nor %s is"
                .formatted(AUTHENTICATION, Settings.UNAUTHENTICATED_SERVICE.key()))
        : Optional.empty();
  }

  /**
   * Says how Celeborn's own shuffle manager, which does not encrypt map output itself, would weaken
   * Spark's security settings.
   */
  static Optional<String> gapForPlainData(SparkConf conf) {
    if (SparkSecurity.authenticates(conf) && !isOn(conf, AUTHENTICATION)) {
      return Optional.of("spark.authenticate is on, but " + AUTHENTICATION + " is not");
    }
    boolean tls =
        usesTls(conf, "data")
            && usesTls(conf, "rpc_service", "rpc")
            && usesTls(conf, "rpc_app_client", "rpc_app", "rpc")
            && usesTls(conf, "rpc_app_lifecyclemanager", "rpc_app", "rpc");
    return SparkSecurity.networkEncryption(conf)
        .filter(key -> !tls)
        .map(key -> key + " is on, but " + PREFIX + "ssl.enabled is not, for every module");
  }

  /**
   * Whether a Celeborn module uses TLS. Its own key decides, or else its parents' keys, or else the
   * general one.
   */
  private static boolean usesTls(SparkConf conf, String... moduleThenParents) {
    return Stream.concat(Stream.of(moduleThenParents).map(module -> module + "."), Stream.of(""))
        .map(module -> PREFIX + "ssl." + module + "enabled")
        .filter(conf::contains)
        .findFirst()
        .map(key -> isOn(conf, key))
        .orElse(false);
  }
}
