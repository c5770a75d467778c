package dev.faro.tools.bench;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.faro.tools.Environment;
import dev.faro.tools.race.Protocol;
import dev.faro.tools.race.WorkloadResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The saved form of a benchmark. Raise {@link #FORMAT_VERSION} when a field changes or goes.
 *
 * @param complete false if the benchmark stopped before its last workload
 * @param contenders each contender's Spark settings
 */
record BenchReport(
    int formatVersion,
    String startedAt,
    boolean complete,
    Environment environment,
    Settings settings,
    Map<String, Map<String, String>> contenders,
    List<WorkloadResult> workloads) {
  static final int FORMAT_VERSION = 1;

  /**
   * @param linkMegabits the speed of the link to Celeborn, or 0 if it was not throttled
   */
  record Settings(
      String workloadSet,
      double scale,
      int warmups,
      int runs,
      String master,
      List<String> jvmOptions,
      boolean profiled,
      int linkMegabits) {}

  /** Writes the file, and a chart beside it. */
  void save(Path file) throws IOException {
    String title =
        "Spark %s, %s, scale factor %s, %d runs"
            .formatted(environment.sparkVersion(), settings.master, settings.scale, settings.runs);
    Files.writeString(chartFile(file), Chart.of(title, workloads));
    Path partial = file.resolveSibling(file.getFileName() + ".partial");
    String json = Protocol.JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this);
    Files.writeString(partial, json + "\n");
    Files.move(partial, file, ATOMIC_MOVE);
  }

  static Path chartFile(Path file) {
    return file.resolveSibling(file.getFileName().toString().replaceFirst("\\.json$", "") + ".svg");
  }
}
