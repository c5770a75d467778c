package dev.faro.backend.celeborn;

import dev.faro.spi.BackendDriver;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;

/**
 * This backend stores map output in Apache Celeborn, a remote shuffle service, through Celeborn's
 * own client.
 */
public final class CelebornBackend implements ShuffleBackend {
  public CelebornBackend() {}

  @Override
  public String name() {
    return "celeborn";
  }

  @Override
  public Storage storage() {
    return Storage.SERVICE;
  }

  @Override
  public void checkSetup(SparkConf conf) {
    if (conf.get(CelebornSettings.MASTERS, "").isBlank()) {
      throw new IllegalArgumentException(
          "spark.faro.backend is celeborn, but %s is not set. Set it to the masters' HOST:PORT when the application starts."
              .formatted(CelebornSettings.MASTERS));
    }
    LocalFallbackSettings.check(conf);
    ClientLibrary.load(conf);
  }

  @Override
  public Optional<String> objection(SparkConf conf) {
    return CelebornSettings.authenticationGap(conf);
  }

  @Override
  public Optional<String> demandsLocal(SparkConf conf, int partitions) {
    return new LocalFallbackSettings(conf).demandsLocal(partitions);
  }

  @Override
  public Optional<String> forbidsLocal(SparkConf conf) {
    return new LocalFallbackSettings(conf).forbidsLocal();
  }

  @Override
  public BackendDriver startDriver(SparkConf conf) {
    return new CelebornDriver(ClientLibrary.load(conf), ClientLibrary.build(conf), conf);
  }

  @Override
  public BackendExecutor startExecutor(SparkConf conf) {
    return new CelebornExecutor(ClientLibrary.load(conf), conf);
  }
}
