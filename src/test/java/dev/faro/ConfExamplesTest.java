package dev.faro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.faro.comet.Comet;
import dev.faro.config.Misspellings;
import dev.faro.shim.SparkLine;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.TestSpark;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornCluster;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each example runs a query, on the backend that its name starts with. Those for a cluster manager
 * run under a local master, which ignores that manager's keys.
 */
@Tag("slow")
class ConfExamplesTest {
  static List<Path> examples() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("spark-conf-examples"))) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void runsAQuery(Path example) throws IOException {
    Map<String, String> settings = load(example);
    assertThat(settings).containsEntry("spark.shuffle.manager", FaroShuffleManager.class.getName());
    assertThat(Misspellings.warnings(settings.keySet().stream())).isEmpty();
    assertThat(settings.keySet())
        .as("no container starts where this path is wrong")
        .noneMatch(key -> key.endsWith("JAVA_HOME"));
    settings.remove("spark.shuffle.service.enabled");
    if (settings.containsKey("spark.celeborn.master.endpoints")) {
      settings.putAll(CelebornCluster.shared().sparkSettings());
    }
    if (settings.containsKey("spark.faro.storage.path")) {
      settings.putAll(StoragePaths.sparkSettings());
    }
    if (settings.containsKey("spark.rss.coordinator.quorum")) {
      assumeTrue(UniffleCluster.isInstalled(), "needs UNIFFLE_HOME");
      settings.putAll(UniffleCluster.shared().sparkSettings());
    }
    assumeTrue(
        !example.toString().contains("comet") || SparkLine.NAME.equals(Comet.KNOWN_SPARK),
        "needs Spark 4.1");
    try (TestSpark spark = TestSpark.start(settings)) {
      Dataset<Row> query = spark.session().sql("SELECT DISTINCT id % 10 FROM range(100)");
      assertThat(query.collectAsList()).hasSize(10);
      assertThat(FinalPlan.of(query.queryExecution().executedPlan()).faroBackends())
          .containsExactly(example.getFileName().toString().replaceFirst("[-.].*", ""));
    }
  }

  private static Map<String, String> load(Path example) throws IOException {
    Properties properties = new Properties();
    try (Reader reader = Files.newBufferedReader(example)) {
      properties.load(reader);
    }
    Map<String, String> settings = new HashMap<>();
    properties.forEach((key, value) -> settings.put((String) key, (String) value));
    return settings;
  }
}
