package dev.faro.tools.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.faro.FaroShuffleManager;
import dev.faro.testing.Directories;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Workspace;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.Reference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** A second application in the store, which is killed so that the first has something to sweep. */
final class DoomedDriver {
  private static final String STORED = "stored";

  private DoomedDriver() {}

  /** Its arguments are a folder, and then each setting's key and value. */
  public static void main(String[] arguments) throws IOException {
    Map<String, String> settings = new HashMap<>();
    for (int at = 1; at < arguments.length; at += 2) {
      settings.put(arguments[at], arguments[at + 1]);
    }
    SparkSession spark = LocalSpark.start(Path.of(arguments[0]), settings);
    Dataset<Long> shuffled = spark.range(0, 10_000, 1, 4).repartition(3, functions.col("id"));
    shuffled.collectAsList();
    System.out.println(STORED);
    try {
      // Until it is killed, or the tool has gone.
      System.in.transferTo(OutputStream.nullOutputStream());
    } finally {
      Reference.reachabilityFence(shuffled);
    }
    System.exit(1);
  }

  /** Returns whether it left objects behind. */
  static boolean runAndKill(Store store) throws IOException, InterruptedException {
    Path scratch = Workspace.newScratchDirectory("doomed");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + Workspace.ROOT.resolve("src/test/resources/spark-jvm.args"),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + scratch,
                "-Dfaro.log.file=" + Workspace.log("chaos-doomed"),
                DoomedDriver.class.getName(),
                scratch.toString(),
                "spark.shuffle.manager",
                FaroShuffleManager.class.getName(),
                "spark.faro.strict",
                "true",
                "spark.faro.storage.leaseTime",
                Store.LEASE_TIME)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    store
        .server()
        .sparkSettings()
        .forEach((key, value) -> builder.command().addAll(List.of(key, value)));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process driver = builder.start();
    try {
      return driver.inputReader(UTF_8).lines().anyMatch(STORED::equals);
    } finally {
      driver.destroyForcibly().waitFor();
      Directories.deleteTree(scratch);
    }
  }
}
