package dev.faro.shim;

import java.util.Map;
import java.util.Optional;
import java.util.ResourceBundle;
import org.apache.spark.SparkConf;

/**
 * The version and the Git commit that a Faro jar was built from. This record is part of the JSON of
 * the UI tab and of the report.
 *
 * @param commit the full hash, with {@code -dirty} after it if there were uncommitted changes, or
 *     {@code unknown} if the source was not in a Git repository
 */
public record FaroBuild(String version, String commit) {
  // Event logs hold these keys. They are not under spark.faro, because users do not set them.
  private static final String VERSION_KEY = "spark.shuffle.faro.version";
  private static final String COMMIT_KEY = "spark.shuffle.faro.commit";

  /**
   * The build is read from a resource, because the manifest is lost when Faro is bundled into an
   * application's jar.
   */
  private static final ResourceBundle OWN = ResourceBundle.getBundle("dev.faro.shim.build");

  /** Returns the build that this JVM has loaded. */
  public static FaroBuild current() {
    return new FaroBuild(OWN.getString("version"), OWN.getString("commit"));
  }

  /**
   * Returns the build that an application's settings record. Releases before 0.2.0 recorded none.
   */
  public static Optional<FaroBuild> recordedIn(Map<String, String> settings) {
    String version = settings.get(VERSION_KEY);
    String commit = settings.get(COMMIT_KEY);
    return version == null || commit == null
        ? Optional.empty()
        : Optional.of(new FaroBuild(version, commit));
  }

  /**
   * Records this build in the settings, which Spark logs even for an application that never
   * shuffles.
   */
  public void recordIn(SparkConf conf) {
    conf.set(VERSION_KEY, version).set(COMMIT_KEY, commit);
  }

  public String describe() {
    return "Faro %s (commit %s)".formatted(version, commit);
  }
}
