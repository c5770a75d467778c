package dev.faro.cli;

import dev.faro.comet.Comet;
import dev.faro.config.Flags;
import dev.faro.config.Settings;
import dev.faro.opaque.OpaqueHandle;
import dev.faro.runtime.DriverRuntime;
import dev.faro.runtime.FallbackPolicy;
import dev.faro.shim.FaroJar;
import dev.faro.spi.ShuffleBackend;
import dev.faro.util.TimedCall;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import scala.Tuple2;

/**
 * Runs the {@link Doctor} checks that need a cluster: it starts an application, and tests the
 * executors, the backend and a real shuffle.
 */
record ClusterChecks(ShuffleBackend backend, Duration timeout, Findings findings) {
  private static final int ROWS = 20_000;
  private static final int PARTITIONS = 8;

  void run(SparkConf conf, boolean backendIsUsable) {
    // Spark's log would bury the findings, and its UI would be gone before anyone looked.
    conf.setAppName("Faro doctor")
        .setIfMissing("spark.log.level", "ERROR")
        .set("spark.ui.enabled", "false")
        .set(Settings.STRICT.key(), "true");
    SparkSession spark;
    try {
      spark = SparkSession.builder().config(conf).getOrCreate();
    } catch (Exception | LinkageError e) {
      findings.fail("application", "Spark did not start: " + Findings.firstLine(e));
      return;
    }
    try {
      boolean executorsWork =
          findings.passes("executors", () -> withTimeout(() -> executors(spark)));
      boolean serviceWorks =
          backendIsUsable
              && (backend.storage() == ShuffleBackend.Storage.EXECUTOR
                  || findings.passes("service", () -> service(spark)));
      if (executorsWork && serviceWorks) {
        findings.passes("round trip", () -> withTimeout(() -> roundTrip(spark)));
        Comet.of(conf).ifPresent(comet -> checkComet(comet, conf, spark));
        if (new FallbackPolicy(conf).sendsOpaqueFrames()) {
          findings.passes("opaque frames", () -> withTimeout(() -> opaqueRoundTrip(spark)));
        }
      }
    } finally {
      spark.stop();
    }
  }

  private String executors(SparkSession spark) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    int tasks = 2 * context.defaultParallelism();
    Map<String, String> faults =
        new TreeMap<>(
            context
                .parallelize(Collections.nCopies(tasks, backend.name()), tasks)
                .mapToPair(new ExecutorCheck(FaroJar.describe()))
                .collectAsMap());
    faults.forEach(
        (executor, fault) -> {
          if (!fault.isEmpty()) {
            throw new IllegalStateException("Executor " + executor + ": " + fault);
          }
        });
    return "The %d that answered have this jar, its JVM flags and what the backend needs"
        .formatted(faults.size());
  }

  private String service(SparkSession spark) {
    Optional<String> outage = DriverRuntime.of(spark.sparkContext()).orElseThrow().outage(backend);
    if (outage.isPresent()) {
      throw new IllegalStateException(
          "%s at %s. Check that it runs, and that the driver can reach that address. If it is only slow, raise %s."
              .formatted(backend.name(), outage.get(), Settings.PROBE_TIMEOUT.key()));
    }
    return backend.name() + " can take a shuffle";
  }

  private String roundTrip(SparkSession spark) {
    Dataset<Row> query =
        spark
            .range(0, ROWS, 1, PARTITIONS)
            .selectExpr("id", "concat('row ', id) AS text")
            .repartition(PARTITIONS, functions.col("id"));
    List<Row> rows;
    try {
      rows = query.collectAsList();
    } catch (Exception e) {
      throw new IllegalStateException(
          "The shuffle failed; the executors' logs say more, and they must reach the service and each other: "
              + Findings.firstLine(e),
          e);
    }
    if (!query.queryExecution().executedPlan().toString().contains("backend=" + backend.name())) {
      throw new IllegalStateException(
          "Faro did not carry the exchange. Look in spark.sql.extensions for another plugin that replaces exchanges.");
    }
    List<Long> intact =
        rows.stream()
            .filter(row -> row.getString(1).equals("row " + row.getLong(0)))
            .map(row -> row.getLong(0))
            .sorted()
            .toList();
    if (rows.size() != ROWS || !intact.equals(LongStream.range(0, ROWS).boxed().toList())) {
      throw new IllegalStateException(
          "The rows came back changed. Turn Faro off, and report this.");
    }
    return "%d rows went through the %s backend and came back whole"
        .formatted(ROWS, backend.name());
  }

  private String opaqueRoundTrip(SparkSession spark) {
    JavaPairRDD<Long, Long> counts =
        spark
            .range(0, ROWS, 1, PARTITIONS)
            .javaRDD()
            .mapToPair(id -> new Tuple2<>(id % PARTITIONS, 1L))
            .reduceByKey(Long::sum);
    if (!counts
        .values()
        .collect()
        .equals(Collections.nCopies(PARTITIONS, (long) ROWS / PARTITIONS))) {
      throw new IllegalStateException(
          "The records came back changed. Set %s=sort, and report this."
              .formatted(Settings.FALLBACK.key()));
    }
    if (!(counts.rdd().dependencies().head() instanceof ShuffleDependency<?, ?, ?> shuffle
        && shuffle.shuffleHandle() instanceof OpaqueHandle)) {
      throw new IllegalStateException(
          "An RDD's shuffle stayed on the sort shuffle. The driver's log says why.");
    }
    return "An RDD's shuffle went through the %s backend".formatted(backend.name());
  }

  private void checkComet(Comet comet, SparkConf conf, SparkSession spark) {
    if (!Comet.hasMemory(conf)) {
      findings.fail(
          "Comet",
          "It has turned itself off. Set spark.memory.offHeap.enabled=true, and spark.memory.offHeap.size.");
    } else if (!Flags.isOn(conf, "spark.comet.enabled", true)
        || !Flags.isOn(conf, "spark.comet.exec.enabled", true)) {
      findings.warn(
          "Comet",
          "Its operators are off, because spark.comet.enabled or spark.comet.exec.enabled is false.");
    } else if (comet.obstacle().isPresent()) {
      findings.warn("Comet", comet.describe());
    } else {
      findings.passes("Comet", () -> withTimeout(() -> nativeRoundTrip(spark, comet)));
    }
  }

  private static String nativeRoundTrip(SparkSession spark, Comet comet) {
    Dataset<Row> query =
        spark
            .range(0, ROWS, 1, PARTITIONS)
            .selectExpr("id", "id % " + PARTITIONS + " AS key")
            .repartition(PARTITIONS, functions.col("id"))
            .groupBy("key")
            .count();
    List<Long> counts = query.collectAsList().stream().map(row -> row.getLong(1)).toList();
    if (!counts.equals(Collections.nCopies(PARTITIONS, (long) ROWS / PARTITIONS))) {
      throw new IllegalStateException(
          "The rows came back changed. Set spark.comet.enabled=false, and report this.");
    }
    String plan = query.queryExecution().executedPlan().toString();
    if (!plan.contains("FaroToComet") || !plan.contains("FaroFromComet")) {
      throw new IllegalStateException(
          "It did not run an aggregate beside an exchange. Set spark.comet.explain.fallback.enabled=true and spark.log.level=WARN to see why.");
    }
    return comet.describe();
  }

  private String withTimeout(Callable<String> check) throws InterruptedException {
    try (TimedCall<String> checking = new TimedCall<>("faro-doctor", check)) {
      return checking.await(timeout);
    } catch (ExecutionException e) {
      throw new IllegalStateException(
          Findings.firstLine(e.getCause() == null ? e : e.getCause()), e);
    } catch (TimeoutException e) {
      throw new IllegalStateException(
          "No answer within %d s. See whether executors start, with Java 17 or later, and what they log. If the cluster is only busy, add --wait SECONDS."
              .formatted(timeout.toSeconds()),
          e);
    }
  }
}
