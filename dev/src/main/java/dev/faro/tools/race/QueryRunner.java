package dev.faro.tools.race;

import com.sun.management.OperatingSystemMXBean;
import dev.faro.testing.Answer;
import dev.faro.testing.FinalPlan;
import dev.faro.testing.Shuffles;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.V2TableWriteExec;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/** Runs and measures one query at a time, inside a contender's JVM. */
final class QueryRunner {
  private static final long LISTENER_TIMEOUT_MILLIS = 120_000;
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final SparkSession spark;
  private final AtomicLong shuffleBytes = new AtomicLong();
  private final AtomicLong peakTaskBytes = new AtomicLong();
  private final Deque<QueryExecution> executions = new ConcurrentLinkedDeque<>();
  private String query;
  private RddOperation operation;
  private TableWrite write;

  QueryRunner(SparkSession spark) {
    this.spark = spark;
    spark.sparkContext().addSparkListener(new Observer());
  }

  void prepare(List<String> setup, String query, RddOperation operation) throws ParseException {
    spark.sql("RESET");
    setup.forEach(spark::sql);
    // Refuses a command, which every run would otherwise carry out again.
    spark.sessionState().sqlParser().parseQuery(query);
    spark.sql(query);
    this.query = query;
    this.operation = operation;
    write = null;
  }

  void prepare(TableWrite write) {
    spark.sql("RESET");
    this.write = write;
  }

  Protocol.Reply run(Protocol.Sink sink) throws TimeoutException {
    if (write != null) {
      write.createTable(spark);
      // Or the timed run would collect the garbage of the creation.
      System.gc();
    }
    Protocol.Reply reply =
        switch (sink) {
          case NOOP -> time();
          case CHECKSUM -> new Protocol.Answered(Answer.of(result()));
          case ROWS -> new Protocol.Collected(Answer.collectRows(result()));
        };
    if (write != null) {
      write.dropTable(spark);
    }
    cleanUp();
    return reply;
  }

  Protocol.Ranked rank(int length) throws TimeoutException {
    Ranking ranking = Ranking.of(result(), length);
    cleanUp();
    return new Protocol.Ranked(ranking);
  }

  private Protocol.Timed time() throws TimeoutException {
    awaitListeners();
    shuffleBytes.set(0);
    peakTaskBytes.set(0);
    executions.clear();
    long cpuStart = cpuNanos();
    long wallStart = System.nanoTime();
    Supplier<FinalPlan> plan = execute();
    double wallSeconds = (System.nanoTime() - wallStart) / 1e9;
    double cpuSeconds = (cpuNanos() - cpuStart) / 1e9;
    awaitListeners();
    return new Protocol.Timed(
        new Measurement(wallSeconds, cpuSeconds, shuffleBytes.get(), peakTaskBytes.get()),
        plan.get());
  }

  private Dataset<Row> result() {
    if (write != null) {
      write.apply(spark);
      return write.rows(spark);
    }
    return operation == null ? spark.sql(query) : operation.asRows(spark.sql(query));
  }

  private Supplier<FinalPlan> execute() {
    if (write != null) {
      return runWrite();
    }
    return operation == null ? runQuery() : runOperation();
  }

  /** A MERGE may run several queries, whose plans count as one. */
  private Supplier<FinalPlan> runWrite() {
    write.apply(spark);
    return () -> {
      List<FinalPlan> plans =
          executions.stream().distinct().map(each -> FinalPlan.of(each.executedPlan())).toList();
      return new FinalPlan(
          plans.stream().map(FinalPlan::text).collect(Collectors.joining("\n")),
          plans.stream().mapToInt(FinalPlan::shuffles).sum(),
          plans.stream().flatMap(plan -> plan.faroBackends().stream()).toList());
    };
  }

  private Supplier<FinalPlan> runQuery() {
    spark.sql(query).write().format("noop").mode("overwrite").save();
    return () -> FinalPlan.of(((V2TableWriteExec) executions.getLast().executedPlan()).query());
  }

  private Supplier<FinalPlan> runOperation() {
    SparkSession.setActiveSession(spark);
    RDD<?> shuffled = operation.apply(spark.sql(query)).rdd();
    shuffled.count();
    return () -> new FinalPlan(shuffled.toDebugString(), 1, Shuffles.opaqueBackends(shuffled));
  }

  /** Of this JVM and of any executors that it started. */
  private static long cpuNanos() {
    return SYSTEM.getProcessCpuTime()
        + ProcessHandle.current()
            .children()
            .mapToLong(child -> child.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
            .sum();
  }

  // Left to the garbage collector, this work would fall into another contender's run.
  private void cleanUp() throws TimeoutException {
    awaitListeners();
    Shuffles.cleanAll(spark.sparkContext());
    executions.clear();
    System.gc();
  }

  private void awaitListeners() throws TimeoutException {
    spark.sparkContext().listenerBus().waitUntilEmpty(LISTENER_TIMEOUT_MILLIS);
  }

  private final class Observer extends SparkListener {
    @Override
    public void onTaskEnd(SparkListenerTaskEnd end) {
      if (end.taskMetrics() != null) {
        shuffleBytes.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
        peakTaskBytes.accumulateAndGet(end.taskMetrics().peakExecutionMemory(), Math::max);
      }
    }

    @Override
    public void onOtherEvent(SparkListenerEvent event) {
      if (event instanceof SparkListenerSQLExecutionEnd end && end.qe() != null) {
        executions.add(end.qe());
      }
    }
  }
}
