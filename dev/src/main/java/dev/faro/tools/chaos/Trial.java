package dev.faro.tools.chaos;

import dev.faro.shim.Scala;
import dev.faro.testing.Answer;
import dev.faro.testing.FinalPlan;
import dev.faro.tools.ToolException;
import dev.faro.tools.chaos.TaskGate.Passage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/** Runs one round under a watchdog, and judges its query. */
final class Trial {
  private static final Logger LOG = LoggerFactory.getLogger(Trial.class);
  private static final int WATCHDOG_SECONDS = 120;
  private static final int RDD_PARTITIONS = 4;

  private final Round round;
  private final SparkContext spark;
  private final Services services;
  private final Dataset<Row> query;
  private final SchedulerLog log = new SchedulerLog();
  private final QueryClock clock = new QueryClock();
  private final Saboteur saboteur;

  Trial(Round round, StandaloneApplication application, Services services) {
    this.round = round;
    this.spark = application.context();
    this.services = services;
    this.saboteur = new Saboteur(round, application, services, log);
    Map<String, String> settings =
        Map.of(
            "spark.faro.backend",
            round.backend(),
            "spark.faro.enabled",
            Boolean.toString(!round.frames().opaque),
            "spark.faro.strict",
            Boolean.toString(!round.has(FaultKind.EXCEED_QUOTA)),
            "spark.sql.adaptive.enabled",
            Boolean.toString(round.adaptive()));
    this.query = application.session(settings).sql(round.query().sql());
  }

  static String jobGroup(Round round) {
    return "chaos-" + round.number();
  }

  Outcome run(Answer expected, Path dumpDirectory) throws IOException, InterruptedException {
    LOG.info("Round {}", round);
    spark.addSparkListener(log);
    TaskGate.keepWith(this::onPassage);
    FutureTask<Answer> answer = new FutureTask<>(this::runQuery);
    Thread runner = new Thread(answer, jobGroup(round));
    runner.setDaemon(true);
    runner.start();
    try {
      return judgeAnswer(answer.get(WATCHDOG_SECONDS, TimeUnit.SECONDS), expected);
    } catch (ExecutionException e) {
      return judgeFailure(e.getCause());
    } catch (TimeoutException e) {
      Processes.dumpThreads(
          Round.isService(round.backend()) ? services.of(round.backend()).processes() : List.of(),
          dumpDirectory);
      return outcome(Verdict.HUNG, "thread dumps are in " + dumpDirectory, settle(false));
    } finally {
      // Under AQE a failed query can leave its other stages running.
      spark.cancelJobGroup(jobGroup(round));
      spark.removeSparkListener(log);
      saboteur.repair();
    }
  }

  private Answer runQuery() {
    spark.setJobGroup(jobGroup(round), round.toString(), true);
    spark.setLocalProperty(TaskGate.ROUND_PROPERTY, Integer.toString(round.number()));
    SparkSession.setActiveSession(query.sparkSession());
    Dataset<Row> result = round.frames().opaque ? throughRdd(query) : query;
    if (round.has(FaultKind.RELEASE_EXECUTOR)) {
      Answer.of(result);
      saboteur.strikeBetweenRuns();
    }
    return Answer.of(result);
  }

  /** The same rows, after a shuffle with a combiner and Java's serialization. */
  private static Dataset<Row> throughRdd(Dataset<Row> rows) {
    JavaRDD<Row> counted =
        rows.javaRDD()
            .mapToPair(row -> new Tuple2<>(row, 1))
            .reduceByKey(Integer::sum, RDD_PARTITIONS)
            .flatMap(count -> Collections.nCopies(count._2(), count._1()).iterator());
    return rows.sparkSession().createDataFrame(counted, rows.schema());
  }

  private void onPassage(Passage task) {
    if (task.round() != round.number()) {
      return;
    }
    awaitListeners();
    boolean reduces = !log.shufflesReadBy(task.stageId()).isEmpty();
    Moment now = clock.tick(task.stageId(), reduces, task.ends());
    for (Fault fault : round.faults()) {
      if (fault.moment().equals(now)) {
        LOG.info("Striking task {}: {}", task.taskId(), fault);
        try {
          saboteur.strike(fault, task);
        } catch (InterruptedException e) {
          throw Scala.raise(e);
        }
      }
    }
  }

  private Outcome judgeAnswer(Answer actual, Answer expected) throws InterruptedException {
    List<FaultKind> faults = settle(false);
    if (!actual.equals(expected)) {
      return outcome(Verdict.WRONG, actual + " instead of " + expected, faults);
    }
    if (!round.mayLoseOutput() && !log.fetchFailures().isEmpty()) {
      return outcome(
          Verdict.RECOMPUTED,
          log.fetchFailures().get(0).message().lines().findFirst().orElse(""),
          faults);
    }
    FinalPlan plan = FinalPlan.of(query.queryExecution().executedPlan());
    if (faults.contains(FaultKind.EXCEED_QUOTA)
        && plan.carriedOn(round.backend()) + plan.carriedOn(Round.LOCAL) == plan.shuffles()) {
      return outcome(Verdict.DIVERTED, "", faults);
    }
    // The RDD adds a shuffle to those of the plan.
    boolean carried =
        round.frames().opaque
            ? Collections.frequency(log.opaqueBackends(), round.backend()) > plan.shuffles()
            : plan.carriedOn(round.backend()) == plan.shuffles();
    if (plan.shuffles() < 2 || !carried) {
      return outcome(Verdict.OFF_BACKEND, plan.summary(), faults);
    }
    return outcome(Verdict.RIGHT, "", faults);
  }

  private Outcome judgeFailure(Throwable failure) throws InterruptedException {
    // AQE wraps the errors of stages that fail together.
    String message = ExceptionUtils.getThrowableList(failure).toString();
    List<FaultKind> faults = settle(message.contains("cancelled job group " + jobGroup(round)));
    // Spark's words when it gives up on a task or a stage, and quotes the last error.
    boolean namesCause = message.matches("(?is).*most recent failure.*");
    Verdict verdict = Verdict.ofFailure(faults, namesCause);
    if (verdict == Verdict.CANCELLED) {
      return outcome(verdict, "", faults);
    }
    LOG.error("Round {} failed", round.number(), failure);
    return outcome(verdict, ToolException.firstLine(failure), faults);
  }

  private List<FaultKind> settle(boolean cancelled) throws InterruptedException {
    try {
      saboteur.standDown(cancelled);
    } catch (ExecutionException e) {
      throw new IllegalStateException("A fault could not be inflicted: " + e.getCause(), e);
    }
    awaitListeners();
    return saboteur.effectiveFaults();
  }

  private Outcome outcome(Verdict verdict, String detail, List<FaultKind> faults) {
    return new Outcome(verdict, detail, faults, log.speculativeTasks());
  }

  private void awaitListeners() {
    try {
      spark.listenerBus().waitUntilEmpty(TimeUnit.SECONDS.toMillis(WATCHDOG_SECONDS));
    } catch (TimeoutException e) {
      throw Scala.raise(e);
    }
  }
}
