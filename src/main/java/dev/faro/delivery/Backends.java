package dev.faro.delivery;

import dev.faro.config.FallbackReason;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.config.ShuffleIoPlugin;
import dev.faro.spi.ShuffleBackend;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/**
 * Finds the shuffle backends on the class path, and selects the one that the settings ask for. A
 * backend is a place to store map output, such as local disk or Celeborn.
 */
public final class Backends {
  public static final String LOCAL = "local";
  private static final String STORAGE = "storage";
  private static final String CELEBORN = "celeborn";
  private static final String CELEBORN_MASTERS = "spark.celeborn.master.endpoints";

  private final Map<String, ShuffleBackend> byName = new TreeMap<>();

  public Backends() {
    add(ShuffleBackend.class.getClassLoader());
    add(Utils.getContextOrSparkClassLoader());
  }

  private void add(ClassLoader loader) {
    for (ShuffleBackend backend : ServiceLoader.load(ShuffleBackend.class, loader)) {
      byName.putIfAbsent(backend.name(), backend);
    }
  }

  /**
   * Returns the backend that the settings ask for, after checking its set-up.
   *
   * @throws IllegalArgumentException if there is no such backend, or it lacks a setting or a
   *     library
   */
  public ShuffleBackend select(Setting.Source settings, SparkConf application) {
    ShuffleBackend backend = askedFor(settings, application);
    backend.checkSetup(application);
    return backend;
  }

  /** Says which setting made {@link #select} choose its backend. */
  public static String explain(Setting.Source settings, SparkConf application) {
    if (!Settings.BACKEND.from(settings).equals(Settings.AUTO)) {
      return Settings.BACKEND.key() + " names it";
    } else if (namesCeleborn(application)) {
      return CELEBORN_MASTERS + " is set";
    }
    return namesStorage(application)
        ? Settings.STORAGE_PATH.key() + " is set"
        : CELEBORN_MASTERS + " is not set";
  }

  /** Says why the application's settings rule a backend out, if they do. */
  public static Optional<FallbackReason> fallbackReason(
      ShuffleBackend backend, SparkConf application) {

    return backend
        .objection(application)
        .or(
            () ->
                backend.storage() == ShuffleBackend.Storage.EXECUTOR
                    ? ShuffleIoPlugin.objectionToExecutorsDisks(application)
                    : Optional.empty())
        .map(
            detail ->
                new FallbackReason(
                    "The %s backend cannot honour a setting of Spark's".formatted(backend.name()),
                    detail,
                    "Change the setting that is named, or choose another %s."
                        .formatted(Settings.BACKEND.key())));
  }

  public ShuffleBackend named(String name) {
    ShuffleBackend backend = byName.get(name);
    if (backend == null) {
      String names = String.join(", ", byName.keySet());
      throw Settings.BACKEND.refusal(name, "auto or a backend on the class path (" + names + ")");
    }
    return backend;
  }

  /** Returns the backend that the settings ask for, without checking its set-up. */
  public ShuffleBackend askedFor(Setting.Source settings, SparkConf application) {
    String name = Settings.BACKEND.from(settings);
    if (name.equals(Settings.AUTO)) {
      name = namesCeleborn(application) ? CELEBORN : namesStorage(application) ? STORAGE : LOCAL;
    }
    return named(name);
  }

  private static boolean namesStorage(SparkConf application) {
    return !Settings.STORAGE_PATH.from(application).isEmpty();
  }

  private static boolean namesCeleborn(SparkConf application) {
    return !application.get(CELEBORN_MASTERS, "").isBlank();
  }
}
