package dev.faro.filter;

import dev.faro.util.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.spark.ComplexFutureAction;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.util.ThreadUtils;
import scala.concurrent.Future;
import scala.concurrent.Promise;
import scala.concurrent.Promise$;

/** A map stage that starts once its filters are known. To AQE it is a stage that runs. */
public final class HeldStage {
  /** A side that takes longer is seldom small, and no mistake of planning can hang a query. */
  private static final Duration MAX_WAIT = Duration.ofMinutes(5);

  private final SparkContext spark;
  private final List<JoinFilter> filters;
  private final Supplier<Future<MapOutputStatistics>> start;
  private final Promise<MapOutputStatistics> result = Promise$.MODULE$.apply();
  private final FutureAction<MapOutputStatistics> action =
      new ComplexFutureAction<>(submitter -> result.future());

  private HeldStage(
      SparkContext spark, List<JoinFilter> filters, Supplier<Future<MapOutputStatistics>> start) {
    this.spark = spark;
    this.filters = filters;
    this.start = start;
  }

  /** The result can be cancelled, as a job can. */
  public static Future<MapOutputStatistics> submit(
      FaroExchangeExec node,
      List<JoinFilter> filters,
      Supplier<Future<MapOutputStatistics>> start) {
    HeldStage stage = new HeldStage(node.sparkContext(), filters, start);
    ExecutorService thread = ThreadUtils.newDaemonSingleThreadExecutor("faro-held-stage");
    node.inBackground(thread, stage::run);
    thread.shutdown();
    return stage.action;
  }

  private void run() {
    try {
      awaitFilters();
      filters.forEach(JoinFilter::start);
      Future<MapOutputStatistics> job = start.get();
      result.completeWith(job);
      // AQE cancels the action that it was given, which knows nothing of the job.
      while (!action.isCompleted()) {
        Thread.sleep(Waits.KILL_CHECK_MILLIS);
      }
      if (action.isCancelled() && job instanceof FutureAction<?> running) {
        running.cancel();
      }
    } catch (Throwable e) {
      result.tryFailure(e);
    }
  }

  private void awaitFilters() throws InterruptedException, ExecutionException, SparkException {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(
            filters.stream().map(JoinFilter::settled).toArray(CompletableFuture<?>[]::new));
    for (long begun = System.nanoTime();
        !all.isDone() && isWanted() && System.nanoTime() - begun < MAX_WAIT.toNanos(); ) {
      try {
        all.get(Waits.KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillWaiting) {
        // Time to look at the query again.
      }
    }
    if (!isWanted()) {
      throw new SparkException("The query ended before this stage started.");
    }
  }

  /** AQE may drop a stage from its plan, and does not then cancel it. */
  private boolean isWanted() {
    String execution = spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return !action.isCancelled()
        && !spark.isStopped()
        && (execution == null || SQLExecution.getQueryExecution(Long.parseLong(execution)) != null);
  }
}
