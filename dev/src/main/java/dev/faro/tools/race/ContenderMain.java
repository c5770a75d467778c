package dev.faro.tools.race;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.tools.LocalSpark;
import dev.faro.tools.ToolException;
import dev.faro.tools.data.ParquetTables;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.text.ParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;

/** A contender's JVM. It serves {@link Protocol} requests until its standard input closes. */
final class ContenderMain {
  private final PrintStream replies = new PrintStream(System.out, true, UTF_8);
  private QueryRunner runner;

  public static void main(String[] arguments) throws IOException {
    ContenderMain contender = new ContenderMain();
    System.setOut(System.err);
    // This thread only reads, so it notices in mid-query that the tool is gone, however it died.
    ExecutorService worker = Executors.newSingleThreadExecutor();
    try (BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      requests.lines().forEach(line -> worker.execute(() -> contender.serve(line)));
    }
    System.exit(0);
  }

  private void serve(String line) {
    Protocol.Reply reply;
    try {
      reply = handle(Protocol.JSON.readValue(line, Protocol.Request.class));
    } catch (Throwable failure) {
      failure.printStackTrace(System.err);
      reply = describe(failure);
    }
    try {
      replies.println(Protocol.REPLY_PREFIX + Protocol.JSON.writeValueAsString(reply));
    } catch (Throwable failure) {
      // The tool would wait for ever for this reply.
      failure.printStackTrace(System.err);
      System.exit(1);
    }
  }

  private Protocol.Reply handle(Protocol.Request request) throws Exception {
    if (request instanceof Protocol.Start start) {
      return start(start);
    }
    if (request instanceof Protocol.Prepare prepare) {
      runner.prepare(prepare.setup(), prepare.query(), prepare.operation());
      return new Protocol.Ready(List.of());
    }
    if (request instanceof Protocol.PrepareWrite prepare) {
      runner.prepare(prepare.write());
      return new Protocol.Ready(List.of());
    }
    if (request instanceof Protocol.Rank rank) {
      return runner.rank(rank.length());
    }
    return runner.run(((Protocol.Run) request).sink());
  }

  private Protocol.Ready start(Protocol.Start start) throws IOException, ParseException {
    SparkSession spark = LocalSpark.start(Path.of(start.scratch()), start.settings());
    List<String> warnings = new ArrayList<>();
    for (var table : start.tables().entrySet()) {
      try {
        ParquetTables.register(spark, table.getKey(), table.getValue());
      } catch (Exception e) {
        // The query may not need this one.
        e.printStackTrace(System.err);
        warnings.add("Skipping " + table.getValue() + ", which Spark cannot read as Parquet");
      }
    }
    runner = new QueryRunner(spark);
    if (!start.profileFile().isEmpty()) {
      Recording recording = new Recording(Configuration.getConfiguration("profile"));
      recording.setDestination(Path.of(start.profileFile()));
      recording.setDumpOnExit(true);
      recording.start();
    }
    return new Protocol.Ready(warnings);
  }

  private static Protocol.Failed describe(Throwable failure) {
    if (failure instanceof AnalysisException) {
      return new Protocol.Failed(ToolException.firstLine(failure), true);
    }
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return new Protocol.Failed(
        root.getClass().getSimpleName() + ": " + ToolException.firstLine(root), false);
  }
}
