package dev.faro.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.Commands;
import dev.faro.testing.StoragePaths;
import dev.faro.testing.UniffleCluster;
import dev.faro.testing.celeborn.CelebornCluster;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Delivery carries any bytes, in a JVM that has no Spark SQL and loads nothing of columns. */
class DeliveryTest {
  @TempDir Path directory;

  @Test
  void carriesBytesOnExecutorsInStorageAndInCeleborn() throws Exception {
    Map<String, String> settings = new HashMap<>(CelebornCluster.shared().sparkSettings());
    settings.putAll(StoragePaths.inFolder(directory.resolve("storage")));
    assertCarriesBytes(List.of("local", "flight", "storage", "celeborn"), settings);
  }

  @UniffleCluster.Needed
  @Test
  void carriesBytesInUniffle() throws Exception {
    assertCarriesBytes(List.of("uniffle"), UniffleCluster.shared().sparkSettings());
  }

  private void assertCarriesBytes(List<String> backends, Map<String, String> settings)
      throws Exception {
    Path loaded = directory.resolve("classes.log");
    String withoutSql =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.matches(".*/spark-(sql|catalyst)[^/]*\\.jar"))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> command =
        Commands.java(
            "-Xlog:class+load:file=\"" + loaded + "\"",
            "-Djava.io.tmpdir=" + directory,
            "-Dfaro.log.file=" + directory.resolve("spark.log"),
            "-cp",
            withoutSql,
            BytesShuffle.class.getName(),
            String.join(",", backends));
    settings.forEach((key, value) -> command.add(key + "=" + value));

    Commands.Result result = Commands.run(new ProcessBuilder(command));

    assertThat(result.out().lines())
        .as(result.errors())
        .containsAll(backends.stream().map(name -> name + " " + BytesShuffle.expected()).toList());
    assertThat(Files.readAllLines(loaded))
        .anyMatch(line -> line.contains(" dev.faro.delivery.read.CompletenessCheck "))
        .noneMatch(
            line ->
                line.matches(
                    ".* (dev.faro.(column|encoding|exchange|sql)|org.apache.spark.sql)\\..*"));
  }
}
