package dev.faro.tools.bench;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.faro.FaroShuffleManager;
import dev.faro.testing.Directories;
import dev.faro.testing.cluster.Jars;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.MavenJars;
import dev.faro.tools.Options;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import dev.faro.tools.data.TableStore;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.Protocol;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** {@code dev/bench --lakehouse}: a PySpark job under each shuffle, compared by its bytes. */
final class Lakehouse {
  private static final List<String> LIBRARIES =
      Stream.of(TableFormat.values()).flatMap(format -> format.libraries("3.5").stream()).toList();
  private static final String ROW = "%-16s %10s %10s %8s %10s %10s%n";

  record Step(double seconds, long bytes, String answer) {
    Step plus(Step other) {
      return new Step(seconds + other.seconds, bytes + other.bytes, "");
    }
  }

  private Lakehouse() {}

  public static void main(String[] arguments) {
    Tool.run("bench", tool -> compare(tool, new Options(arguments, "--conf")));
  }

  private static void compare(Tool tool, Options options) throws IOException {
    Contender faro = Contender.FARO_LOCAL.with(options.settings("--conf"));
    Path tables = TableStore.ensure(tool, 1, List.of("orders"));
    Map<String, Step> sparks = run(tool, Contender.SORT, tables);
    Map<String, Step> faros = run(tool, faro, tables);
    System.out.printf(ROW, "", "sort MB", "Faro MB", "ratio", "sort s", "Faro s");
    sparks.forEach(
        (name, step) -> {
          if (!step.answer.equals(faros.get(name).answer)) {
            throw ToolException.failed(
                "%s gave %s with Faro, and %s without"
                    .formatted(name, faros.get(name).answer, step.answer));
          }
          print(name, step, faros.get(name));
        });
    print(
        "all",
        sparks.values().stream().reduce(Step::plus).orElseThrow(),
        faros.values().stream().reduce(Step::plus).orElseThrow());
  }

  private static Map<String, Step> run(Tool tool, Contender contender, Path tables)
      throws IOException {
    List<String> jars = new ArrayList<>(List.of(Jars.holding(FaroShuffleManager.class).toString()));
    for (String library : LIBRARIES) {
      jars.add(MavenJars.fetch(tool, library).toString());
    }
    Path scratch = Workspace.newScratchDirectory("lakehouse");
    tool.<AutoCloseable>closeOnExit(() -> Directories.deleteTree(scratch));
    Path results = scratch.resolve("results.json");
    Path log = Workspace.log("lakehouse-" + contender.name());
    List<String> command =
        new ArrayList<>(
            List.of(
                "spark-submit",
                "--master",
                LocalSpark.master(0),
                "--driver-memory",
                "4g",
                "--jars",
                String.join(",", jars),
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.local.dir=" + scratch));
    contender
        .settings()
        .forEach((key, value) -> command.addAll(List.of("--conf", key + "=" + value)));
    Stream.of(Workspace.ROOT.resolve("dev/src/main/python/lakehouse.py"), tables, scratch, results)
        .forEach(path -> command.add(path.toString()));
    tool.progress("Running the job under " + contender.name());
    Process job =
        new ProcessBuilder(command)
            .directory(scratch.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    tool.<AutoCloseable>closeOnExit(job::destroy);
    if (job.onExit().join().exitValue() != 0) {
      throw ToolException.failed("the job failed; see " + log);
    }
    return Protocol.JSON.readValue(
        results.toFile(), new TypeReference<LinkedHashMap<String, Step>>() {});
  }

  private static void print(String name, Step spark, Step faro) {
    System.out.printf(
        ROW,
        name,
        "%.1f".formatted(spark.bytes / 1e6),
        "%.1f".formatted(faro.bytes / 1e6),
        "%.2fx".formatted((double) spark.bytes / faro.bytes),
        "%.1f".formatted(spark.seconds),
        "%.1f".formatted(faro.seconds));
  }
}
