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

  public static boolean encryptsFiles(SparkConf conf) {
    return Flags.isOn(conf, "spark.io.encryption.enabled");
  }

  /** A setting that makes Spark encrypt its network traffic, if one is on. */
  public static Optional<String> encryptionKey(SparkConf conf) {
    return Stream.of(
            "spark.network.crypto.enabled",
            "spark.authenticate.enableSaslEncryption",
            "spark.ssl.rpc.enabled")
        .filter(key -> Flags.isOn(conf, key))
        .findFirst();
  }
}
