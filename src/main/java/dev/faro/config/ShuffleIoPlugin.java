package dev.faro.config;

import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkConf;

/**
 * The plugin that stores the sort shuffle's output. It may tell Spark that all output outlives its
 * executor, upon which Spark releases executors freely and forgets nothing that they held.
 */
public final class ShuffleIoPlugin {
  public static final String KEY = "spark.shuffle.sort.io.plugin.class";

  /** Writes to local disk, and makes that promise for the sake of Celeborn's own manager. */
  private static final String CELEBORNS = "org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO";

  private static final String FAROS = "dev.faro.RemoteShuffleIo";

  /** These store output as Spark does, and promise nothing false. */
  private static final Set<String> SPARKS =
      Set.of(
          FAROS,
          "org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO",
          "org.apache.spark.shuffle.KubernetesLocalDiskShuffleDataIO");

  private ShuffleIoPlugin() {}

  /** Installs the plugin by which Faro makes that promise, unless the user has one of their own. */
  public static void installFarosPlugin(SparkConf conf) {
    if (objectionToExecutorsDisks(conf).isEmpty() || conf.get(KEY).trim().equals(CELEBORNS)) {
      conf.set(KEY, FAROS);
    }
  }

  /** Takes Celeborn's plugin out where its promise would be false, and says what that changed. */
  public static Optional<String> removeCelebornsPlugin(SparkConf conf) {
    if (!conf.get(KEY, "").trim().equals(CELEBORNS)) {
      return Optional.empty();
    }
    conf.remove(KEY);
    // Not Spark's own method for this, which the jar for another line could not call.
    boolean track =
        Flags.isOn(conf, "spark.dynamicAllocation.enabled") && !ShuffleTracking.keepsOutput(conf);
    if (track) {
      conf.set(ShuffleTracking.KEY, "true");
    }
    return Optional.of(
        "%s tells Spark that no shuffle is on an executor, but those that Faro leaves to the sort shuffle are. Faro does without it%s. Remove it, or use a remote backend with %s=backend."
            .formatted(
                KEY,
                track ? ", and turns " + ShuffleTracking.KEY + " on" : "",
                Settings.FALLBACK.key()));
  }

  /** Faro writes its own files, so they would miss whatever another plugin does or promises. */
  public static Optional<String> objectionToExecutorsDisks(SparkConf conf) {
    return Optional.of(conf.get(KEY, "").trim())
        .filter(plugin -> !plugin.isEmpty() && !SPARKS.contains(plugin))
        .map(plugin -> KEY + " is " + plugin + ", which Faro's files on executors would bypass");
  }
}
