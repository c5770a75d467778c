package dev.faro.config;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** Reads Spark's authentication and encryption settings, and says what they require of Faro. */
public final class SparkSecurity {
  private SparkSecurity() {}

  public static boolean authenticates(SparkConf conf) {
    return Flags.isOn(conf, "spark.authenticate");
  }

  /** Whether a remote shuffle service must also authenticate its clients. */
  public static boolean bindsServices(SparkConf conf) {
    return authenticates(conf) && !Settings.UNAUTHENTICATED_SERVICE.from(conf);
  }

  /**
   * Whether Faro encrypts ("seals") its frames. It also does so when the user allows a service that
   * does not authenticate, because nothing else then protects the map output.
   */
  public static boolean sealsFrames(SparkConf conf) {
    return encryptsFiles(conf)
        || networkEncryption(conf).isPresent()
        || (authenticates(conf) && !bindsServices(conf));
  }

  public static boolean encryptsFiles(SparkConf conf) {
    return Flags.isOn(conf, "spark.io.encryption.enabled");
  }

  /** Returns a setting that is on and makes Spark encrypt its network traffic, if there is one. */
  public static Optional<String> networkEncryption(SparkConf conf) {
    return Stream.of(
            "spark.network.crypto.enabled",
            "spark.authenticate.enableSaslEncryption",
            "spark.ssl.rpc.enabled")
        .filter(key -> Flags.isOn(conf, key))
        .findFirst();
  }
}
