package dev.faro.backend.uniffle;

import dev.faro.config.Settings;
import dev.faro.config.SparkSecurity;
import dev.faro.spi.BackendDriver;
import dev.faro.spi.BackendExecutor;
import dev.faro.spi.ShuffleBackend;
import java.util.Optional;
import org.apache.spark.SparkConf;

/**
 * The {@code uniffle} backend, which stores map output in Apache Uniffle, a remote shuffle service.
 * This class loads even if Uniffle's client is missing.
 */
public final class UniffleBackend implements ShuffleBackend {
  static final String COORDINATORS = "spark.rss.coordinator.quorum";

  /** A class that only the shaded client has under this name. */
  private static final String CLIENT_CLASS =
      "org.apache.uniffle.shaded.org.roaringbitmap.longlong.Roaring64NavigableMap";

  /** A class that the client expects Spark to provide, which Spark does only up to 4.0. */
  private static final String COLLECTIONS_CLASS = "org.apache.commons.collections.CollectionUtils";

  public UniffleBackend() {}

  @Override
  public String name() {
    return "uniffle";
  }

  @Override
  public Storage storage() {
    return Storage.SERVICE;
  }

  @Override
  public void checkSetup(SparkConf conf) {
    String coordinators = conf.get(COORDINATORS, "");
    if (!coordinators.matches("\\s*[^\\s:,]+:\\d{1,5}\\s*(,\\s*[^\\s:,]+:\\d{1,5}\\s*)*")) {
      throw new IllegalArgumentException(
          "spark.faro.backend is uniffle, but %s is '%s'. Set it to the coordinators' HOST:PORT, separated by commas, when the application starts."
              .formatted(COORDINATORS, coordinators));
    }
    require(CLIENT_CLASS, "Uniffle's client", "rss-client-spark3-shaded 0.9 or 0.10");
    ClientVersion.requireSupported();
    require(
        COLLECTIONS_CLASS,
        "Commons Collections 3, which Uniffle's client needs,",
        "commons-collections:commons-collections:3.2.2");
    UniffleSettings.of(conf).check();
  }

  private static void require(String className, String library, String artifact) {
    try {
      Class.forName(className, false, UniffleBackend.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IllegalArgumentException(
          "spark.faro.backend is uniffle, but %s is missing. Add %s the way that Faro's jar is added, such as with --jars."
              .formatted(library, artifact),
          e);
    }
  }

  @Override
  public Optional<String> objection(SparkConf conf) {
    return SparkSecurity.bindsServices(conf)
        ? Optional.of(
            "spark.authenticate is on, Uniffle does not authenticate, and %s is not on"
                .formatted(Settings.UNAUTHENTICATED_SERVICE.key()))
        : Optional.empty();
  }

  @Override
  public BackendDriver startDriver(SparkConf conf) {
    return new UniffleDriver(conf);
  }

  @Override
  public BackendExecutor startExecutor(SparkConf conf) {
    return new UniffleExecutor(conf);
  }
}
