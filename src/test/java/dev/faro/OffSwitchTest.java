package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.config.ShuffleIoPlugin;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
import dev.faro.testing.cluster.Jars;
import dev.faro.testing.faults.Query;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nothing of Faro's stops an application that starts with Faro switched off. */
@Tag("every-line")
class OffSwitchTest {
  private static final Map<String, String> OFF = Map.of("spark.faro.enabled", "false");

  @Test
  void aBackendThatCannotWorkFailsOnlyTheQueriesThatSwitchFaroOn() {
    try (TestSpark spark =
        TestSpark.start(OFF, Map.of("spark.faro.storage.path", "nowhere://bucket/shuffle"))) {
      SparkSession session = spark.session();
      assertSparkShuffles(session);

      session.sql("SET spark.faro.enabled=true");
      assertThatThrownBy(() -> Query.shuffle(session, 10, 1, 2).data().collectAsList())
          .hasMessageContaining("its connector is missing");
    }
  }

  @Test
  void theStoreIsLeftAloneUntilFaroIsSwitchedOn(@TempDir Path parent) {
    Path folder = parent.resolve("shuffle");
    try (TestSpark spark = TestSpark.start(OFF, StoragePaths.inFolder(folder))) {
      SparkSession session = spark.session();
      assertSparkShuffles(session);
      assertThat(folder).doesNotExist();

      session.sql("SET spark.faro.enabled=true");
      Query.shuffle(session, 10, 1, 2).assertExact("storage", 10);
    }
  }

  @ParameterizedTest
  @CsvSource({"spark.faro.operators.enabled, maybe", "spark.faro.backend, celborn"})
  void aBadValueLeavesTheApplicationToSpark(String key, String value) {
    try (LoggedWarnings log = new LoggedWarnings();
        TestSpark spark =
            TestSpark.start(
                OFF, Map.of(key, value, "spark.sql.extensions", FaroExtension.class.getName()))) {
      assertSparkShuffles(spark.session());

      assertThat(spark.context().conf().get("spark.shuffle.manager"))
          .as("what executors are given")
          .isEqualTo("sort");
      assertThat(log.messages())
          .singleElement()
          .asString()
          .contains("SET cannot switch it on", key + " is '" + value + "'");
    }
  }

  @Test
  void theJarForAnotherSparkLineLeavesTheApplicationToSpark(@TempDir Path resources)
      throws Exception {
    Path shim = Files.createDirectories(resources.resolve("dev/faro/shim"));
    Files.writeString(shim.resolve("line.properties"), "spark=9.9\nscala=3\n");
    String plugin = "org.apache.spark.shuffle.celeborn.CelebornShuffleDataIO";
    SparkConf conf =
        new SparkConf(false).set("spark.faro.enabled", "false").set(ShuffleIoPlugin.KEY, plugin);
    URL[] faro = {
      resources.toUri().toURL(), Jars.holding(FaroShuffleManager.class).toUri().toURL()
    };

    try (URLClassLoader loader = new URLClassLoader(faro, new AnotherSpark())) {
      ((ShuffleManager)
              loader
                  .loadClass(FaroShuffleManager.class.getName())
                  .getConstructor(SparkConf.class, boolean.class)
                  .newInstance(conf, true))
          .stop();
    }

    assertThat(conf.get("spark.shuffle.manager")).isEqualTo("sort");
    assertThat(conf.contains(ShuffleIoPlugin.KEY)).isFalse();
  }

  @Test
  void anotherFallbackStillNeedsItsBackend() {
    SparkConf conf =
        new SparkConf(false)
            .setMaster("local")
            .set("spark.faro.enabled", "false")
            .set("spark.faro.fallback", "backend")
            .set("spark.faro.storage.path", "nowhere://bucket/shuffle");
    assertThatThrownBy(() -> new FaroShuffleManager(conf, true))
        .hasMessageContaining("its connector is missing");
  }

  private static void assertSparkShuffles(SparkSession session) {
    Query query = Query.shuffle(session, 10, 1, 2);
    assertThat(query.data().collectAsList()).hasSize(10);
    assertThat(query.plan().shuffles()).isOne();
    assertThat(query.exchanges()).isEmpty();
  }

  /** A class path without Faro, and without the parts of Spark that differ between its lines. */
  private static final class AnotherSpark extends ClassLoader {
    AnotherSpark() {
      super(OffSwitchTest.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.matches(
          "dev\\.faro\\..*|org\\.apache\\.spark\\.(util\\.Utils|ReadOnlySparkConf|sql\\..*)")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }

    @Override
    public URL getResource(String name) {
      return name.startsWith("dev/faro/") ? null : super.getResource(name);
    }
  }
}
