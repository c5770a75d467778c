package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.shim.FaroJar;
import dev.faro.testing.LoggedWarnings;
import dev.faro.testing.TestSpark;
import dev.faro.testing.celeborn.CelebornClient;
import dev.faro.testing.faults.Query;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the driver makes of an application's settings. */
class StartUpTest {
  private static final String MASTERS = "spark.celeborn.master.endpoints";
  private static final String LOCAL_READS = "spark.sql.adaptive.localShuffleReader.enabled";

  /** Never contacted: nothing here registers a shuffle. */
  private static final String MASTER = "127.0.0.1:1";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "enabled | yes | true or false",
        "compression.codec | snappy | lz4, zstd or none",
        "compression.zstd.level | 23 | a whole number from -7 to 22",
        "frame.encoding | '' | packed or arrow",
        "frame.maxSize | 1.5g | a size from 1k to 256m",
        "write.bufferSize | 64 | a size from 16k to 512m",
        "write.maxBytesInFlight | 99999999999p | a size from 16k to 1g",
        "read.batchRows | 0 | a whole number from 1 to 1048576",
        "backend.probeTimeout | 11min | a time from 10ms to 10min",
        "backend | celborn | auto or a backend on the class path (celeborn, "
      })
  void aBadValueNamesTheKeyTheValueAndWhatIsAllowed(String name, String value, String allowed) {
    String key = "spark.faro." + name;
    assertThatThrownBy(() -> activated(Map.of(key, value)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(key + " is '" + value + "'", allowed);
  }

  @ParameterizedTest
  @CsvSource({"spark.faro.enabled, false", "spark.shuffle.useOldFetchProtocol, true"})
  void doesNotSayThatItIsOnWhenItWillCarryNothing(String key, String value) {
    try (LoggedWarnings log = new LoggedWarnings()) {
      TestSpark.start(Map.of(key, value)).close();

      assertThat(log.messages())
          .singleElement()
          .asString()
          .contains("will carry no exchange as columns, because " + key);
    }
  }

  @Test
  void aSessionCannotChangeAnApplicationsSettingInSilence() {
    try (TestSpark spark = TestSpark.start();
        LoggedWarnings log = new LoggedWarnings()) {
      SparkSession session = spark.session();
      session.sql("SET spark.faro.fallback=bogus");
      assertThat(log.messages())
          .singleElement()
          .asString()
          .startsWith("spark.faro.fallback is read when the application starts");

      session.conf().set("spark.celeborn.master.endpoints", "secret");
      session.sql("SELECT 1");
      assertThat(log.messages())
          .hasSize(2)
          .last()
          .asString()
          .startsWith("spark.celeborn.master.endpoints is read when")
          .doesNotContain("secret");
    }
  }

  @Test
  void aBadValueStopsSpark() {
    assertThatThrownBy(
            () -> TestSpark.start(Map.of("spark.faro.compression.codec", "gzip")).close())
        .hasStackTraceContaining("spark.faro.compression.codec is 'gzip'");
  }

  @Test
  void aMisspeltKeyIsReportedWithoutItsValue() {
    try (LoggedWarnings warnings = new LoggedWarnings()) {
      activated(Map.of("spark.faro.stict", "open sesame", "spark.faro.enabled", "true"));
      assertThat(warnings.messages())
          .singleElement()
          .asString()
          .contains("spark.faro.stict", "spark.faro.strict")
          .doesNotContain("sesame");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "spark.app.name, any, local backend because " + MASTERS + " is not set",
    MASTERS + ", " + MASTER + ", celeborn backend because " + MASTERS + " is set",
    "spark.faro.backend, flight, flight backend because spark.faro.backend names it"
  })
  void oneLineGivesTheVersionTheBackendAndWhy(String key, String value, String choice) {
    try (LoggedWarnings log = new LoggedWarnings(Level.INFO)) {
      activated(Map.of(key, value));
      assertThat(log.messages()).containsExactly(FaroJar.describe() + " is on, with the " + choice);
    }
  }

  @Test
  void celebornNeedsItsMasters() {
    assertThatThrownBy(() -> activated(Map.of("spark.faro.backend", "celeborn")))
        .hasMessageContaining(MASTERS + " is not set");
  }

  @Test
  void celebornWithoutItsClientNamesTheJar() {
    assertThatThrownBy(() -> startWithout("org.apache.celeborn", Map.of(MASTERS, MASTER)))
        .cause()
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(MASTER, "celeborn-client-spark-3-shaded_2.12-", ".jar");
  }

  @Test
  void theLocalBackendNeedsNoCelebornClient() {
    assertThatCode(
            () ->
                startWithout(
                    "org.apache.celeborn", Map.of(MASTERS, MASTER, "spark.faro.backend", "local")))
        .doesNotThrowAnyException();
  }

  @Test
  void theExtensionIsAddedOnceAndLast() {
    String faro = FaroExtension.class.getName();
    SparkConf conf = activated(Map.of("spark.sql.extensions", faro + ", a.First,b.Second"));
    assertThat(conf.get("spark.sql.extensions")).isEqualTo("a.First,b.Second," + faro);
  }

  @ParameterizedTest
  @CsvSource({
    "org.apache.uniffle, Add rss-client-spark3-shaded 0.9",
    "org.apache.commons.collections, Add commons-collections:commons-collections:3.2.2"
  })
  void uniffleNamesTheLibraryThatItLacks(String hidden, String remedy) {
    Map<String, String> uniffle =
        Map.of("spark.faro.backend", "uniffle", "spark.rss.coordinator.quorum", MASTER);
    assertThatThrownBy(() -> startWithout(hidden, uniffle))
        .cause()
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(remedy);
  }

  @Test
  void localReadsDefaultToOffOnlyBesideAService() {
    assertThat(activated(Map.of()).contains(LOCAL_READS)).isFalse();
    assertThat(activated(Map.of(MASTERS, MASTER)).get(LOCAL_READS)).isEqualTo("false");
    assertThat(activated(Map.of(MASTERS, MASTER, LOCAL_READS, "true")).get(LOCAL_READS))
        .isEqualTo("true");
  }

  @Test
  void aBuilderThatIsUsedAgainFollowsItsNewSettings() throws IOException {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.adaptive.enabled", "false");
    String faro = FaroShuffleManager.class.getName();

    assertThat(carried(builder.config("spark.shuffle.manager", faro))).isOne();
    assertThat(carried(builder.config("spark.shuffle.useOldFetchProtocol", "true"))).isZero();
    assertThat(carried(builder.config("spark.shuffle.useOldFetchProtocol", "false"))).isOne();
    assertThat(carried(builder.config("spark.shuffle.manager", "sort"))).isZero();
  }

  private static int carried(SparkSession.Builder builder) throws IOException {
    try (SparkSession session = builder.getOrCreate()) {
      Query query = Query.shuffle(session, 10, 1, 2);
      assertThat(query.data().collectAsList()).hasSize(10);
      return query.plan().carriedOn("local");
    }
  }

  private static SparkConf activated(Map<String, String> settings) {
    SparkConf conf = conf(settings);
    CelebornClient.sparkSettings().forEach(conf::set);
    new FaroShuffleManager(conf, true).stop();
    return conf;
  }

  private static SparkConf conf(Map<String, String> settings) {
    SparkConf conf = new SparkConf(false).setMaster("local");
    settings.forEach(conf::set);
    return conf;
  }

  /** Loads Faro a second time, over a class path that seems to lack a package. */
  private static void startWithout(String hidden, Map<String, String> settings)
      throws IOException, ReflectiveOperationException {
    ClassLoader hiding =
        new ClassLoader(StartUpTest.class.getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith(hidden + ".") || name.contains(".faro.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    URL[] faro =
        Stream.of(FaroShuffleManager.class, StartUpTest.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(faro, hiding)) {
      Thread.currentThread().setContextClassLoader(loader);
      Class<?> manager = loader.loadClass(FaroShuffleManager.class.getName());
      ((ShuffleManager)
              manager
                  .getConstructor(SparkConf.class, boolean.class)
                  .newInstance(conf(settings), true))
          .stop();
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
  }
}
