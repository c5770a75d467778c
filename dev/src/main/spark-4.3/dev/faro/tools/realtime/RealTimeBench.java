package dev.faro.tools.realtime;

import dev.faro.shim.Scala;
import dev.faro.testing.Directories;
import dev.faro.testing.Polling;
import dev.faro.testing.cluster.ExecutorProcess;
import dev.faro.testing.cluster.Jars;
import dev.faro.testing.cluster.SparkHome;
import dev.faro.testing.realtime.BatchLog;
import dev.faro.testing.realtime.Events;
import dev.faro.tools.Environment;
import dev.faro.tools.LocalSpark;
import dev.faro.tools.Options;
import dev.faro.tools.Spread;
import dev.faro.tools.Tool;
import dev.faro.tools.ToolException;
import dev.faro.tools.Workspace;
import dev.faro.tools.race.Contender;
import dev.faro.tools.race.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryProgress;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.CollectionAccumulator;

/**
 * {@code dev/bench --real-time}: a repartition in Real-Time Mode across two executor JVMs. Spark's
 * streaming shuffle and Faro's take turns in one application.
 */
final class RealTimeBench {
  private static final int FORMAT_VERSION = 1;
  private static final int TRICKLE = 1000;
  private static final int BATCH_SECONDS = 5;

  record Run(
      boolean faro,
      double medianMillis,
      double p99Millis,
      double recordsPerSecond,
      double bytesPerRecord) {}

  record Report(
      int formatVersion,
      String kind,
      Environment environment,
      Map<String, String> settings,
      List<Run> runs) {}

  private final SparkSession spark;

  private RealTimeBench(SparkSession spark) {
    this.spark = spark;
  }

  public static void main(String[] arguments) {
    Tool.run("bench", tool -> compare(tool, new Options(arguments, "--runs", "--conf")));
  }

  private static void compare(Tool tool, Options options) throws IOException {
    int rounds = options.count("--runs", 1, 3);
    Map<String, String> given = options.settings("--conf");
    RealTimeBench bench = new RealTimeBench(start(tool, given));
    List<Run> runs = new ArrayList<>();
    for (int round = 0; round <= rounds; round++) {
      for (boolean faro : List.of(false, true)) {
        Run run = bench.measure(faro);
        tool.progress((round == 0 ? "warm-up: " : "run " + round + ": ") + run);
        if (round > 0) {
          runs.add(run);
        }
      }
    }
    System.out.printf("%n%-44s %26s %26s %8s%n", "median (min-max)", "Spark", "Faro", "ratio");
    print("median ms at 1,000 records a second", runs, Run::medianMillis);
    print("p99 ms at 1,000 records a second", runs, Run::p99Millis);
    print("million records a second at saturation", runs, run -> run.recordsPerSecond / 1e6);
    print("bytes a record at saturation", runs, Run::bytesPerRecord);
    String name =
        "real-time-"
            + Instant.now().truncatedTo(ChronoUnit.SECONDS).toString().replace(":", "")
            + ".json";
    Path file = Files.createDirectories(Workspace.DEV.resolve("bench")).resolve(name);
    Protocol.JSON
        .writerWithDefaultPrettyPrinter()
        .writeValue(
            file.toFile(),
            new Report(FORMAT_VERSION, "real-time", Environment.current(), given, runs));
    System.out.println("The ratio is Faro's over Spark's. Results: " + file);
  }

  private static SparkSession start(Tool tool, Map<String, String> given) throws IOException {
    Path home = Path.of(System.getenv("SPARK_HOME"));
    tool.<AutoCloseable>closeOnExit(() -> Directories.deleteTree(home));
    SparkHome.create(home, Jars.on(System.getProperty("java.class.path")));
    Jars.packTestClasses(home.resolve("jars"));
    Map<String, String> settings = new HashMap<>(Events.SETTINGS);
    settings.putAll(Contender.FARO_LOCAL.settings());
    settings.put("spark.master", "local-cluster[2,2,2048]");
    settings.put("spark.executor.memory", "2g");
    settings.put("spark.sql.streaming.checkpointLocation", home.resolve("checkpoints").toString());
    // For the sink that discards, which is not on Spark's list.
    settings.put("spark.sql.streaming.realTimeMode.allowlistCheck", "false");
    settings.putAll(given);
    tool.progress("Starting two executors");
    SparkSession spark = tool.closeOnExit(LocalSpark.start(home.resolve("local"), settings));
    ExecutorProcess.await(spark.sparkContext(), 2);
    return spark;
  }

  private Run measure(boolean faro) {
    spark.conf().set("spark.faro.enabled", faro);
    CollectionAccumulator<long[]> nanos = spark.sparkContext().collectionAccumulator();
    runTwoBatches(repartition(TRICKLE).foreach(new Latencies(nanos)));
    List<long[]> latencies = nanos.value();

    BatchLog log = new BatchLog(spark.sparkContext());
    StreamingQueryProgress warm;
    try (log) {
      warm = runTwoBatches(repartition(0).format("noop"));
    }
    if (!log.carriers.equals(Set.of(faro ? "SchemaLayout" : "Spark"))) {
      throw ToolException.failed(
          "the shuffle was carried by " + log.carriers + "; see " + Workspace.log("bench"));
    }
    if (warm.sink().numOutputRows() != warm.numInputRows()) {
      throw ToolException.failed(
          "%d records went in and %d came out"
              .formatted(warm.numInputRows(), warm.sink().numOutputRows()));
    }
    // Spark's streaming shuffle counts no bytes. It sends rows uncompressed, so at least their
    // size.
    double bytesPerRecord =
        faro
            ? (double) log.bytesWritten.get() / (double) log.recordsWritten.get()
            : (double) log.bytesAsRows.get() / (double) log.rowsScanned.get();
    return new Run(
        faro,
        Latencies.percentileMillis(latencies, 50),
        Latencies.percentileMillis(latencies, 99),
        1000.0 * (double) warm.numInputRows() / (double) warm.durationMs().get("addBatch"),
        bytesPerRecord);
  }

  private DataStreamWriter<Row> repartition(int perSecond) {
    return Events.read(spark, perSecond, Long.MAX_VALUE)
        .repartition(2, functions.col("key"))
        .writeStream()
        .outputMode("update")
        .trigger(Trigger.RealTime(BATCH_SECONDS + " seconds"));
  }

  /** Returns the second's figures. */
  private static StreamingQueryProgress runTwoBatches(DataStreamWriter<Row> writer) {
    try {
      StreamingQuery query = writer.start();
      Polling.await(
          "two batches",
          Duration.ofMinutes(3),
          () -> query.recentProgress().length >= 2 || !query.isActive());
      query.stop();
      if (query.exception().isDefined()) {
        throw Scala.raise(query.exception().get());
      }
      return query.recentProgress()[1];
    } catch (TimeoutException e) {
      throw Scala.raise(e);
    }
  }

  private static void print(String what, List<Run> runs, ToDoubleFunction<Run> figure) {
    List<Spread> sides =
        Stream.of(false, true)
            .map(
                faro ->
                    Spread.of(runs.stream().filter(run -> run.faro == faro).mapToDouble(figure)))
            .toList();
    System.out.printf(
        "%-44s %26s %26s %8.2f%n",
        what,
        sides.get(0).format(),
        sides.get(1).format(),
        sides.get(1).median() / sides.get(0).median());
  }
}
