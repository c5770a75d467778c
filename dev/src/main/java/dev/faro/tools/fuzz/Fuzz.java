package dev.faro.tools.fuzz;

import dev.faro.differential.Search;
import dev.faro.testing.SqlCases;
import dev.faro.testing.SqlCases.SqlCase;
import dev.faro.tools.Options;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.package$;

/** The program behind {@code dev/fuzz}. */
public final class Fuzz {
  private static final Path FINDINGS = Workspace.DEV.resolve("fuzz");
  private static final int QUERIES_PER_REPORT = 100;

  private Fuzz() {}

  public static void main(String[] arguments) {
    Tool.run(
        "fuzz",
        tool -> run(tool, new Options(arguments, "--runs", "--queries", "--seed", "--cases")));
  }

  private static void run(Tool tool, Options options) throws IOException {
    int runs = options.count("--runs", 0, 50_000);
    int queries = options.count("--queries", 0, 5_000);
    // To libFuzzer, zero means a random seed.
    int seed = options.count("--seed", 1, 1);
    Optional<Path> cases = options.path("--cases");
    if (cases.isPresent()) {
      replay(tool, read(cases.get()));
      return;
    }
    Files.createDirectories(FINDINGS);
    int status = runs == 0 ? 0 : FrameFuzz.run(tool, runs, seed, FINDINGS);
    if (status != 0) {
      System.exit(status);
    } else if (queries > 0) {
      search(tool, queries, seed);
    }
  }

  private static void search(Tool tool, int queries, int firstSeed) throws IOException {
    Search search = tool.closeOnExit(new Search());
    tool.progress(
        "Comparing %d queries on Spark %s".formatted(queries, package$.MODULE$.SPARK_VERSION()));
    for (long seed = firstSeed; search.agreed() < queries; seed++) {
      Optional<String> difference = search.trySeed(seed);
      if (difference.isPresent()) {
        Path file = Files.writeString(FINDINGS.resolve("seed_" + seed + ".sql"), difference.get());
        System.out.println(difference.get() + search.summary());
        throw ToolException.failed(
            "seed %d shows a difference; run it again with --cases %s".formatted(seed, file));
      } else if (seed % QUERIES_PER_REPORT == 0) {
        tool.progress("Seed %d: %d queries agree".formatted(seed, search.agreed()));
      }
    }
    System.out.println(search.summary());
  }

  private static void replay(Tool tool, List<SqlCase> cases) {
    Search search = tool.closeOnExit(new Search());
    cases.forEach(sqlCase -> search.tryCase(sqlCase).ifPresent(System.out::print));
    System.out.println(search.summary());
    if (search.agreed() < cases.size()) {
      throw ToolException.failed("not every case agrees");
    }
  }

  private static List<SqlCase> read(Path file) {
    try {
      return SqlCases.parse(Workspace.readText(file));
    } catch (IOException | IllegalArgumentException e) {
      throw ToolException.badInput("%s cannot be read as cases: %s".formatted(file, e));
    }
  }
}
