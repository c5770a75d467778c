package dev.faro.comet;

import dev.faro.config.Flags;
import dev.faro.shim.SparkLine;
import dev.faro.util.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/**
 * Detects whether an application has enabled Apache DataFusion Comet, and whether that Comet's
 * native operators can read Faro's exchanges.
 *
 * @param obstacle why they cannot, with the remedy, or empty if they can
 */
public record Comet(String version, Optional<String> obstacle) {
  public static final String KNOWN_SPARK = "4.1";
  public static final String OWN_SHUFFLE = "spark.comet.shuffle.enabled";

  /** The bridge uses Comet's internals, so it is known to work only with this release. */
  private static final String KNOWN_VERSION = "1.2.0";

  private static final String PLUGIN = "org.apache.spark.CometPlugin";
  private static final String EXTENSION = "org.apache.comet.CometSparkSessionExtensions";
  private static final String BRIDGE = "dev.faro.comet.CometBridge";
  private static final String BUILD_FILE = "comet-git-info.properties";

  public static boolean isIn(SparkConf conf) {
    return Stream.of("spark.plugins", "spark.plugins.defaultList", "spark.sql.extensions")
        .flatMap(key -> Stream.of(conf.get(key, "").split(",")))
        .map(String::trim)
        .anyMatch(name -> name.equals(PLUGIN) || name.equals(EXTENSION));
  }

  public static Optional<Comet> of(SparkConf conf) {
    return isIn(conf)
        ? Optional.of(loadedBy(Utils.getContextOrSparkClassLoader()))
        : Optional.empty();
  }

  /**
   * Whether Comet has memory to run in. It turns itself off without off-heap memory, unless its
   * on-heap mode is enabled.
   */
  public static boolean hasMemory(SparkConf conf) {
    return Flags.isOn(conf, "spark.memory.offHeap.enabled")
        || Flags.isOn(conf, "spark.comet.exec.onHeap.enabled");
  }

  /**
   * Returns the session extensions in the order that they need: Comet's rules must run after the
   * bridge's, and before Faro's other rules.
   */
  public List<String> placeAmong(List<String> extensions, SparkConf conf) {
    List<String> ordered = new ArrayList<>(extensions);
    ordered.remove(BRIDGE);
    if (!ordered.contains(EXTENSION) && hasMemory(conf)) {
      // Spark 3.5 starts Comet's plugin later, and the plugin would add its extension last.
      ordered.add(EXTENSION);
    }
    if (obstacle.isEmpty() && ordered.contains(EXTENSION)) {
      ordered.add(ordered.indexOf(EXTENSION), BRIDGE);
    }
    return ordered;
  }

  /** Describes in one line which parts of a query Comet can run natively. */
  public String describe() {
    return obstacle
        .map(
            why ->
                "Comet %s runs natively only up to the first exchange, and Spark's operators run after it: %s"
                    .formatted(version, why))
        .orElse("Comet %s runs natively on both sides of Faro's exchanges.".formatted(version));
  }

  private static Comet loadedBy(ClassLoader loader) {
    String version = Text.sanitize(versionIn(loader));
    if (!version.equals(KNOWN_VERSION) || !SparkLine.NAME.equals(KNOWN_SPARK)) {
      return new Comet(
          version,
          Optional.of(
              "Faro knows only Comet %s on Spark %s. Use those, or Comet's own shuffle manager."
                  .formatted(KNOWN_VERSION, KNOWN_SPARK)));
    } else if (Comet.class.getResource("/" + BUILD_FILE) == null) {
      return new Comet(
          version,
          Optional.of(
              "Faro's jar cannot see Comet's. Put Comet's in spark.driver.extraClassPath and spark.executor.extraClassPath."));
    }
    return new Comet(version, Optional.empty());
  }

  private static String versionIn(ClassLoader loader) {
    Properties build = new Properties();
    try (InputStream file = loader.getResourceAsStream(BUILD_FILE)) {
      if (file != null) {
        build.load(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return build.getProperty("git.build.version", "of an unknown version");
  }
}
