package dev.faro.backend.celeborn;

import dev.faro.config.ExecutorClassPath;
import dev.faro.config.Fallback;
import dev.faro.config.Settings;
import dev.faro.config.SparkSecurity;
import dev.faro.shim.SparkLine;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleManager;

/**
 * Loads and starts Celeborn's own shuffle manager, which takes the shuffles that Faro does not
 * write as columns when {@code spark.faro.fallback} is {@code celeborn}.
 */
public final class CelebornManagerLoader {

  private static final String PACKAGE = "org.apache.spark.shuffle.celeborn";
  private static final String MANAGER = PACKAGE + ".SparkShuffleManager";

  private CelebornManagerLoader() {}

  /**
   * Starts the manager, with its own fallback to local disk turned off.
   *
   * @throws IllegalArgumentException if the application's settings rule the manager out
   */
  public static ShuffleManager start(SparkConf conf, boolean isDriver) {
    Optional<String> problem = whyUnusable(conf);
    if (problem.isPresent()) {
      throw refusal(problem.get());
    }
    conf.set(LocalFallbackSettings.KEY, "NEVER");
    ClassLoader loader = ClientLibrary.load(conf).loader();
    try {
      Class<?> manager = Class.forName(MANAGER, true, loader);
      if (isDriver) {
        ExecutorClassPath.require(
            conf,
            Fallback.CELEBORN,
            "Faro's and Celeborn's jars",
            List.of(Fallback.class, manager));
      }
      return (ShuffleManager)
          manager.getConstructor(SparkConf.class, boolean.class).newInstance(conf, isDriver);
    } catch (ReflectiveOperationException | LinkageError e) {
      Throwable cause =
          e instanceof InvocationTargetException thrown ? thrown.getTargetException() : e;
      IllegalArgumentException refusal =
          refusal(
              "Celeborn's shuffle manager did not start (%s). Check the spark.celeborn.* settings and that the client is built for Spark %s"
                  .formatted(cause, SparkLine.NAME));
      refusal.initCause(cause);
      throw refusal;
    }
  }

  /**
   * Throws unless the serializer supports relocation. Celeborn's manager concatenates the records
   * of all maps into one stream, and would otherwise fail only when that is read.
   */
  public static void requireReadable(Serializer serializer) {
    if (!serializer.supportsRelocationOfSerializedObjects()) {
      throw refusal(
          "Celeborn's manager cannot read back a shuffle written by %s. Set spark.serializer=org.apache.spark.serializer.KryoSerializer"
              .formatted(serializer.getClass().getName()));
    }
  }

  /** Whether Celeborn's manager made this handle. */
  public static boolean issued(ShuffleHandle handle) {
    return handle.getClass().getPackageName().equals(PACKAGE);
  }

  private static Optional<String> whyUnusable(SparkConf conf) {
    if (conf.get(CelebornSettings.MASTERS, "").isBlank()) {
      return Optional.of(
          CelebornSettings.MASTERS + " is not set. Set it to the masters' HOST:PORT");
    }
    if (SparkSecurity.encryptsFiles(conf)) {
      return Optional.of(
          "spark.io.encryption.enabled is on, and Celeborn's manager cannot be relied on to encrypt what it stores. Use that manager without Faro if yours does");
    }
    Optional<String> gap = CelebornSettings.gapForPlainData(conf);
    if (gap.isPresent()) {
      return Optional.of(gap.get() + ". Turn that on for Celeborn too");
    }
    if (!conf.get(LocalFallbackSettings.KEY, "NEVER").trim().equalsIgnoreCase("NEVER")) {
      return Optional.of(
          LocalFallbackSettings.KEY
              + " lets Celeborn's manager use local disk. Remove that setting");
    }
    if (!Settings.CELEBORN_JARS.from(conf).isEmpty()) {
      return Optional.of(
          "Celeborn's manager must share Spark's classes, and %s isolates it. Put a client built for Spark %s and Scala %s on the class path instead"
              .formatted(Settings.CELEBORN_JARS.key(), SparkLine.NAME, SparkLine.SCALA));
    }
    return Optional.empty();
  }

  private static IllegalArgumentException refusal(String problemAndRemedy) {
    return Fallback.CELEBORN.refusal(problemAndRemedy);
  }
}
