package dev.faro.tools.fuzz;

import com.code_intelligence.jazzer.Jazzer;
import dev.faro.frame.FuzzTarget;
import dev.faro.testing.Directories;
import dev.faro.tools.Tool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Fuzzes the frame decoder with Jazzer. */
final class FrameFuzz {
  private static final String DECODERS =
      "dev.faro.frame.**:dev.faro.encoding.**:dev.faro.column.**";

  private FrameFuzz() {}

  /** Returns Jazzer's exit status. */
  static int run(Tool tool, int runs, int seed, Path findings) throws IOException {
    Path corpus = writeCorpus(findings.resolve("corpus"));
    tool.progress("Trying %d inputs with seed %d".formatted(runs, seed));

    // A JVM of its own: Jazzer scans the class path again for each class that is already loaded.
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            Jazzer.class.getName(),
            "--target_class=" + FuzzTarget.class.getName(),
            "--instrumentation_includes=" + DECODERS,
            "--custom_hook_includes=" + DECODERS,
            // Coverage alone: tracing comparisons makes a native call for each value in a loop.
            "--trace=cov",
            "--reproducer_path=" + findings,
            "-artifact_prefix=" + findings + "/",
            "-runs=" + runs,
            "-seed=" + seed,
            "-timeout=60",
            "-verbosity=0",
            "-print_final_stats=1",
            corpus.toString()));
    Process jazzer = new ProcessBuilder(command).inheritIO().start();
    tool.closeOnExit(jazzer::destroy);
    try {
      return jazzer.waitFor();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  /** Afresh, since the inputs that an earlier run added would change this one. */
  private static Path writeCorpus(Path directory) throws IOException {
    Directories.deleteTree(directory);
    Files.createDirectories(directory);
    List<byte[]> inputs = FuzzTarget.validInputs();
    for (int i = 0; i < inputs.size(); i++) {
      Files.write(directory.resolve("valid-" + i), inputs.get(i));
    }
    return directory;
  }
}
