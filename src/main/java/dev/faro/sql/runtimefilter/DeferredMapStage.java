package dev.faro.sql.runtimefilter;

import dev.faro.memory.HeapBudget;
import java.util.Collections;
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
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.util.ThreadUtils;
import scala.concurrent.Future;
import scala.concurrent.Promise;
import scala.concurrent.Promise$;

/**
 * Delays the submission of a map stage until its runtime filters are ready. AQE sees a running
 * stage.
 */
final class DeferredMapStage {
  /** Each check stops the driver's threads for a moment, to see which locks one of them holds. */
  private static final long CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final SparkContext spark;
  private final List<RuntimeFilter> filters;
  private final Supplier<Future<MapOutputStatistics>> start;
  private final Promise<MapOutputStatistics> result = Promise$.MODULE$.apply();
  private final FutureAction<MapOutputStatistics> action =
      new ComplexFutureAction<>(submitter -> result.future());

  private DeferredMapStage(
      FaroExchangeExec node,
      List<RuntimeFilter> filters,
      Supplier<Future<MapOutputStatistics>> start) {
    this.spark = node.sparkContext();
    this.filters = filters;
    this.start = start;
  }

  /** Returns the stage's statistics, as a future that AQE can cancel as it would a job. */
  static Future<MapOutputStatistics> submit(
      FaroExchangeExec node,
      List<RuntimeFilter> filters,
      Supplier<Future<MapOutputStatistics>> start) {
    DeferredMapStage stage = new DeferredMapStage(node, filters, start);
    ExecutorService thread = ThreadUtils.newDaemonSingleThreadExecutor("faro-deferred-stage");
    node.inBackground(thread, stage::run);
    thread.shutdown();
    return stage.action;
  }

  private void run() {
    try {
      awaitFilters();
      HeapBudget budget = HeapBudget.RUNTIME_FILTERS;
      long freeBytes =
          spark.isLocal() ? budget.bytes() : budget.bytesOf((long) spark.executorMemory() << 20);
      for (RuntimeFilter filter : filters) {
        freeBytes -= filter.start(freeBytes);
      }
      Future<MapOutputStatistics> job = start.get();
      result.completeWith(job);
      StageActions.passCancellationOn(action, job);
    } catch (Throwable e) {
      result.tryFailure(e);
    }
  }

  /** The wait has a limit, so that no mistake of planning can hang a query. */
  private void awaitFilters() throws InterruptedException, ExecutionException, SparkException {
    CompletableFuture<Void> all =
        CompletableFuture.allOf(
            filters.stream().map(RuntimeFilter::resolved).toArray(CompletableFuture<?>[]::new));
    long maxNanos =
        Collections.min(filters.stream().map(RuntimeFilter::maxWait).toList()).toNanos();
    long begun = System.nanoTime();
    do {
      try {
        long left = maxNanos - (System.nanoTime() - begun);
        all.get(Math.min(CHECK_NANOS, left), TimeUnit.NANOSECONDS);
      } catch (TimeoutException stillWaiting) {
        // It is time to check whether the query still needs the stage.
      }
      if (!isWanted()) {
        throw notStarted();
      }
    } while (!all.isDone() && System.nanoTime() - begun < maxNanos);
    if (filters.stream().anyMatch(RuntimeFilter::hasFailedSource)) {
      throw notStarted();
    }
  }

  private static SparkException notStarted() {
    return new SparkException("This stage did not start, because its query has ended or failed.");
  }

  private boolean isWanted() {
    return !action.isCancelled()
        && !spark.isStopped()
        && filters.stream().noneMatch(RuntimeFilter::isLeftBehind);
  }
}
