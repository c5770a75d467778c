package dev.faro.config;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;

/** What Spark was told to protect. */
public final class SparkSecurity {
  private SparkSecurity() {}

  public static boolean authenticates(SparkConf conf) {
    return Flags.isOn(conf, "spark.authenticate");
  }

  /** Whether a service must authenticate too. */
  public static boolean bindsServices(SparkConf conf) {
    return authenticates(conf) && !Settings.UNAUTHENTICATED_SERVICE.from(conf);
  }

  /** A waiver of a service's authentication leaves the seal as the only guard of its frames. */
  public static boolean sealsFrames(SparkConf conf) {
    return encryptsFiles(conf)
        || networkEncryption(conf).isPresent()
        || (authenticates(conf) && !bindsServices(conf));
  }

  public static boolean encryptsFiles(SparkConf conf) {
    return Flags.isOn(conf, "spark.io.encryption.enabled");
  }

  /** A setting that makes Spark encrypt its network traffic, if one is on. */
  public static Optional<String> networkEncryption(SparkConf conf) {
    return Stream.of(
            "spark.network.crypto.enabled",
            "spark.authenticate.enableSaslEncryption",
            "spark.ssl.rpc.enabled")
        .filter(key -> Flags.isOn(conf, key))
        .findFirst();
  }
}
