package dev.faro.cluster;

import dev.faro.shim.Scala;
import dev.faro.testing.Answer;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.Polling;
import dev.faro.testing.cluster.ExecutorProcess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What a step can do in the driver. Queries are kept by name, and their shuffles with them. */
final class Driver {
  /** In place of a backend: Faro declines, and Spark's own exchange runs. */
  static final String STOCK = "stock";

  static final Duration PATIENCE = Duration.ofMinutes(3);

  private final SparkSession spark;
  private final Map<String, Dataset<Row>> kept = new HashMap<>();

  Driver(SparkSession spark) {
    this.spark = spark;
  }

  SparkContext context() {
    return spark.sparkContext();
  }

  SparkSession session(String backend) {
    SparkSession session = spark.newSession();
    if (backend.equals(STOCK)) {
      session.conf().set("spark.faro.enabled", "false");
    } else {
      session.conf().set("spark.faro.backend", backend);
    }
    return session;
  }

  /** Runs a query, and keeps it under its backend's name. */
  Reading run(String backend, String sql) throws TimeoutException {
    return run(backend, session(backend).sql(sql));
  }

  Reading run(String name, Dataset<Row> query) throws TimeoutException {
    kept.put(name, query);
    return readAgain(name);
  }

  /** Runs a kept query's last stage, and whichever map tasks Spark has no output of. */
  Reading readAgain(String name) throws TimeoutException {
    Dataset<Row> query = kept.get(name);
    TaskLog log = new TaskLog();
    awaitListeners();
    context().addSparkListener(log);
    try {
      Answer answer = Answer.of(query);
      awaitListeners();
      return log.reading(
          answer, FinalPlan.of(query.queryExecution().executedPlan()).faroBackends());
    } finally {
      context().removeSparkListener(log);
    }
  }

  /** Makes these queries' shuffles garbage. */
  Void forget(String... names) {
    kept.keySet().removeAll(List.of(names));
    System.gc();
    return null;
  }

  List<String> executorIds() {
    return Scala.list(context().getExecutorIds());
  }

  List<ExecutorProcess> awaitExecutors(int count) {
    return ExecutorProcess.await(context(), count);
  }

  /** Kills the only executor, and returns its successor. */
  ExecutorProcess replaceExecutor(ExecutorProcess victim) {
    ProcessHandle.of(victim.pid()).orElseThrow().destroyForcibly();
    awaitExit(victim);
    return awaitExecutors(1).get(0);
  }

  void awaitExit(ExecutorProcess executor) {
    Polling.await(
        executor + " to exit",
        PATIENCE,
        () -> ProcessHandle.of(executor.pid()).isEmpty() && !executorIds().contains(executor.id()));
  }

  private void awaitListeners() throws TimeoutException {
    context().listenerBus().waitUntilEmpty(PATIENCE.toMillis());
  }
}
