package dev.faro.config;

import java.util.Optional;
import java.util.Set;
import org.apache.spark.SparkConf;

/**
 * Checks and changes {@code spark.shuffle.sort.io.plugin.class}, the plugin that stores the sort
 * shuffle's map output. If a plugin reports reliable storage, Spark releases executors freely and
 * keeps the map statuses of lost ones, so that report must be true.
 */
public final class ShuffleIoPlugin {
  public static final String KEY = "spark.shuffle.sort.io.plugin.class";

  /**
   * Celeborn's plugin writes to local disk, but reports reliable storage on behalf of Celeborn's
   * own shuffle manager.
   */
  private static final String CELEBORN_PLUGIN =
      "org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO";

  private static final String FARO_PLUGIN = "dev.faro.RemoteShuffleIo";

  /** These plugins store map output as Spark does, and never report reliable storage falsely. */
  private static final Set<String> LOCAL_DISK_PLUGINS =
      Set.of(
          FARO_PLUGIN,
          "org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO",
          "org.apache.spark.shuffle.KubernetesLocalDiskShuffleDataIO");

  private ShuffleIoPlugin() {}

  /**
   * Installs Faro's plugin, which reports reliable storage, unless the user has set a plugin that
   * Faro does not know.
   */
  public static void installFarosPlugin(SparkConf conf) {
    if (objectionToExecutorsDisks(conf).isEmpty() || conf.get(KEY).trim().equals(CELEBORN_PLUGIN)) {
      conf.set(KEY, FARO_PLUGIN);
    }
  }

  /** Removes Celeborn's plugin if it is set, and returns a warning that says what changed. */
  public static Optional<String> removeCelebornsPlugin(SparkConf conf) {
    if (!conf.get(KEY, "").trim().equals(CELEBORN_PLUGIN)) {
      return Optional.empty();
    }
    conf.remove(KEY);
    // Spark has a method for this test, but a jar built for another Spark version could not call
    // it.
    boolean track =
        Flags.isOn(conf, "spark.dynamicAllocation.enabled") && !ShuffleTracking.keepsOutput(conf);
    if (track) {
      conf.set(ShuffleTracking.KEY, "true");
    }
    return Optional.of(
        "%s tells Spark that no shuffle is on an executor, but those that Faro leaves to the sort shuffle are. Faro ignores that plugin%s. Remove it, or use a remote backend with %s=backend."
            .formatted(
                KEY,
                track ? ", and turns " + ShuffleTracking.KEY + " on" : "",
                Settings.FALLBACK.key()));
  }

  /**
   * Says why Faro must not write map output to executors' disks: it writes its own files, which
   * would bypass an unknown plugin.
   */
  public static Optional<String> objectionToExecutorsDisks(SparkConf conf) {
    return Optional.of(conf.get(KEY, "").trim())
        .filter(plugin -> !plugin.isEmpty() && !LOCAL_DISK_PLUGINS.contains(plugin))
        .map(plugin -> KEY + " is " + plugin + ", which Faro's files on executors would bypass");
  }
}
