package dev.faro.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.faro.backend.celeborn.CelebornBackend;
import dev.faro.backend.local.LocalBackend;
import dev.faro.comet.Comet;
import dev.faro.shim.FaroJar;
import dev.faro.shim.SparkLine;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.celeborn.CelebornClient;
import dev.faro.testing.celeborn.CelebornCluster;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorTest {
  private final List<String> lines = new ArrayList<>();
  private final Findings findings = new Findings(line -> lines.add(line.replaceAll(" +", " ")));
  private final SparkConf conf =
      new SparkConf(false)
          .setMaster("local[2]")
          .set("spark.driver.host", "127.0.0.1")
          // The doctor's default would silence the logs of later tests.
          .set("spark.log.level", "WARN")
          .set("spark.shuffle.manager", "dev.faro.FaroShuffleManager");

  @Test
  void passesThroughCeleborn() {
    conf.set("spark.faro.fallback", "backend");
    examine(CelebornCluster.shared().sparkSettings());

    assertThat(lines)
        .allMatch(line -> line.startsWith("ok "))
        .contains(
            "ok round trip 20000 rows went through the celeborn backend and came back whole",
            "ok opaque frames An RDD's shuffle went through the celeborn backend");
    assertThat(findings.verdict()).isEqualTo("Faro works.");
  }

  @Test
  void triesTheStore(@TempDir Path folder) {
    examine(StoragePaths.inFolder(folder));

    assertThat(lines)
        .allMatch(line -> line.startsWith("ok "))
        .contains("ok backend storage, because spark.faro.storage.path is set")
        .anyMatch(line -> line.startsWith("ok storage A write, a ranged read and a delete worked"));
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMasterThatDoesNotAnswerIsNamed() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 10, InetAddress.getLoopbackAddress())) {
      String master = "127.0.0.1:" + silent.getLocalPort();
      CelebornClient.sparkSettings().forEach(conf::set);
      examine(
          Map.of(
              "spark.celeborn.master.endpoints", master, "spark.faro.backend.probeTimeout", "1s"));

      assertThat(failures())
          .singleElement()
          .asString()
          .contains("service celeborn at " + master, "that the driver can reach that address");
      assertThat(lines).noneMatch(line -> line.contains("round trip"));
    }
  }

  @Test
  void oneRunShowsSeveralFaultsAndNoValues() {
    conf.remove("spark.shuffle.manager");
    examine(Map.of("spark.faro.compresion.codec", "sesame", "spark.faro.x\nok forged", "1"));

    assertThat(failures())
        .hasSize(3)
        .contains(
            "FAIL settings spark.faro.compresion.codec is not a setting and has no effect. Did you mean spark.faro.compression.codec?",
            "FAIL shuffle manager spark.shuffle.manager is not set. Add --conf spark.shuffle.manager=dev.faro.FaroShuffleManager.");
    assertThat(lines)
        .noneMatch(line -> line.contains("sesame") || line.contains("\n"))
        .anyMatch(line -> line.startsWith("ok round trip"));
    assertThat(findings.hasFailure()).isTrue();
  }

  @Test
  void aBadValueStopsItBeforeSparkStarts() {
    examine(Map.of("spark.faro.compression.codec", "gzip"));

    assertThat(lines.get(lines.size() - 1))
        .contains("FAIL settings", "must be auto, lz4, zstd or none");
  }

  @ParameterizedTest
  @CsvSource({
    "true, ok Comet Comet 1.2.0 runs natively on both sides",
    "false, FAIL Comet It has turned itself off"
  })
  @Tag("comet")
  void triesComet(String offHeap, String expected) {
    assumeTrue(SparkLine.NAME.equals(Comet.KNOWN_SPARK), "needs Spark 4.1");
    examine(
        Map.of(
            "spark.plugins",
            "org.apache.spark.CometPlugin",
            "spark.memory.offHeap.enabled",
            offHeap,
            "spark.memory.offHeap.size",
            "1g"));

    assertThat(lines).anyMatch(line -> line.startsWith(expected));
  }

  /** An exit would end this JVM, and so fail the build. */
  @Test
  void inYarnsApplicationMasterASuccessReturns() {
    Properties before = (Properties) System.getProperties().clone();
    System.setProperty("spark.master", "yarn");
    System.setProperty("spark.submit.deployMode", "cluster");
    try {
      assertThatCode(() -> Doctor.main(new String[] {"--help"})).doesNotThrowAnyException();
    } finally {
      System.setProperties(before);
    }
  }

  @Test
  void anExecutorWithAnotherJarIsAFault() {
    assertThat(new ExecutorCheck("Faro 9 for Spark 9").fault("local"))
        .contains("It loads " + FaroJar.describe(), "Remove the other jar");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          local    | io.encryption.enabled=true           | ok security Frames are sealed
          celeborn | authenticate=true                    | FAIL security .*spark.celeborn.auth.enabled
          local    | dynamicAllocation.enabled=true       | warn dynamic allocation Executors stay
          local    | dynamicAllocation.enabled=true authenticate=true | warn dynamic allocation .*use Celeborn with spark.celeborn.auth.enabled, object
          celeborn | celeborn.client.spark.shuffle.fallback.policy=ALWAYS | FAIL backend Faro would not use it
          celeborn | dynamicAllocation.enabled=true       | ok dynamic allocation Idle executors can be released
          local    | dynamicAllocation.enabled=true shuffle.service.enabled=true | ok dynamic allocation Idle
          celeborn | dynamicAllocation.enabled=true dynamicAllocation.shuffleTracking.enabled=false | FAIL dynamic allocation .*shuffleTracking.enabled=true
          celeborn | dynamicAllocation.enabled=true dynamicAllocation.shuffleTracking.enabled=false faro.fallback=backend | ok dynamic allocation Every shuffle outlives
          celeborn | dynamicAllocation.enabled=true faro.fallback=backend | ok dynamic allocation Every shuffle outlives
          local    | dynamicAllocation.enabled=true dynamicAllocation.shuffleTracking.enabled=false faro.fallback=backend | FAIL dynamic allocation
          celeborn | executor.cores=8                     | warn memory overhead .* 512 MiB .* 384 MiB.*memoryOverhead=1024m
          celeborn | executor.cores=8 executor.memory=16g | ok memory overhead .* 1638 MiB
          celeborn | executor.memoryOverhead=lots         | FAIL settings Correct a value
          """)
  void riskyCombinations(String backend, String settings, String expected) {
    conf.setMaster("yarn");
    for (String setting : settings.split(" ", -1)) {
      String[] parts = setting.split("=", 2);
      conf.set("spark." + parts[0], parts[1]);
    }

    new RiskChecks(
            conf, backend.equals("local") ? new LocalBackend() : new CelebornBackend(), findings)
        .run();

    assertThat(lines).anyMatch(line -> line.matches(expected + ".*"));
  }

  private void examine(Map<String, String> settings) {
    settings.forEach(conf::set);
    Doctor.examine(conf, Duration.ofMinutes(3), findings);
  }

  private List<String> failures() {
    return lines.stream().filter(line -> line.startsWith("FAIL")).toList();
  }
}
