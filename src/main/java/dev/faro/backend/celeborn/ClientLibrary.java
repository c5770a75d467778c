package dev.faro.backend.celeborn;

import dev.faro.backend.celeborn.client.ClientAdapter;
import dev.faro.config.Settings;
import dev.faro.shim.SparkLine;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;

/** Finds and loads Celeborn's client library, which users supply to match their servers. */
final class ClientLibrary {
  private static final String CLIENT = "org.apache.celeborn.client.ShuffleClientImpl";
  private static final String JARS = Settings.CELEBORN_JARS.key();

  /** A client keeps static threads and buffers, so each is loaded once and never unloaded. */
  private static final Map<List<String>, Class<?>> ISOLATED = new ConcurrentHashMap<>();

  private static final ClassValue<CelebornApi> ADAPTERS =
      new ClassValue<>() {
        @Override
        protected CelebornApi computeValue(Class<?> client) {
          return adapt(client);
        }
      };

  private ClientLibrary() {}

  /**
   * Returns the client that the settings point to.
   *
   * @throws IllegalArgumentException if it is missing, or Faro cannot use it
   */
  static CelebornApi load(SparkConf conf) {
    return ADAPTERS.get(find(conf));
  }

  static ClientBuild build(SparkConf conf) {
    return ClientBuild.of(find(conf));
  }

  private static Class<?> find(SparkConf conf) {
    List<String> entries = Settings.CELEBORN_JARS.from(conf);
    return entries.isEmpty()
        ? onClassPath(conf)
        : ISOLATED.computeIfAbsent(entries, key -> isolated(entries, conf));
  }

  private static Class<?> onClassPath(SparkConf conf) {
    return Stream.of(ClientLibrary.class.getClassLoader(), Utils.getContextOrSparkClassLoader())
        .flatMap(loader -> clientIn(loader).stream())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Celeborn is configured at %s, but its client is not on the class path. %s To do without Celeborn, set spark.faro.backend=local."
                        .formatted(conf.get(CelebornSettings.MASTERS, ""), howToAddAClient())));
  }

  private static Class<?> isolated(List<String> entries, SparkConf conf) {
    ClassLoader loader = new IsolatingLoader(ClientJars.locate(entries, conf));
    return clientIn(loader)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s is '%s', which holds no Celeborn client. List Celeborn's shaded Spark client jar there, with its Scala library."
                        .formatted(JARS, String.join(",", entries))));
  }

  private static Optional<Class<?>> clientIn(ClassLoader loader) {
    try {
      return Optional.of(Class.forName(CLIENT, false, loader));
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    }
  }

  private static CelebornApi adapt(Class<?> client) {
    ClassLoader loader = client.getClassLoader();
    ClientBuild build = ClientBuild.of(client);
    if (!build.mayBeSupported()) {
      throw new IllegalArgumentException(
          "Faro does not support %s. Use a client of Celeborn %s."
              .formatted(build.name(), ClientBuild.SUPPORTED));
    }
    if (!ClientBuild.scalaIn(loader).equals(Optional.of(build.scala()))) {
      throw new IllegalArgumentException(
          loader instanceof IsolatingLoader
              ? "%s needs Scala %s, which %s does not hold. List scala-library-%2$s.<patch>.jar there too, and no other Scala."
                  .formatted(build.name(), build.scala(), JARS)
              : "%s is built for Scala %s, so it cannot run on the class path of this Spark, which has Scala %s. %s"
                  .formatted(build.name(), build.scala(), SparkLine.SCALA, howToAddAClient()));
    }
    try {
      return new ClientAdapter(loader);
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new IllegalArgumentException(
          "Faro cannot call %s: %s. Use the shaded Spark client of a release of Celeborn %s."
              .formatted(build.name(), e, ClientBuild.SUPPORTED),
          e);
    }
  }

  private static String howToAddAClient() {
    String scala212 = "celeborn-client-spark-3-shaded_2.12-<version>.jar";
    String add = "Add %s the same way as Faro's jar, for example with --jars";
    return SparkLine.NAME.startsWith("3.")
        ? add.formatted(scala212) + "."
        : add.formatted("celeborn-client-spark-4-shaded_2.13-<version>.jar")
            + ", or list %s and scala-library-2.12.18.jar in %s.".formatted(scala212, JARS);
  }
}
