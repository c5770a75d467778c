package dev.faro.sql.runtimefilter;

import dev.faro.memory.HeapBudget;
import dev.faro.util.Waits;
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
import scala.runtime.BoxedUnit;

/**
 * Delays the submission of a map stage until its runtime filters are ready. AQE sees a running
 * stage.
 */
final class DeferredMapStage {

  private final QueryEndWatcher query;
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
    this.query = new QueryEndWatcher(node);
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
      // AQE cancels the action that it was given, which knows nothing of the job.
      action.onComplete(
          ended -> {
            if (action.isCancelled() && job instanceof FutureAction<?> running) {
              running.cancel();
            }
            return BoxedUnit.UNIT;
          },
          ThreadUtils.sameThread());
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
    for (long begun = System.nanoTime();
        !all.isDone() && isWanted() && System.nanoTime() - begun < maxNanos; ) {
      try {
        all.get(Waits.KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillWaiting) {
        // The loop checks again whether the query still needs the stage.
      }
    }
    if (!isWanted()
        || (!all.isDone() && query.hasGroupFailed())
        || filters.stream().anyMatch(RuntimeFilter::hasFailedSource)) {
      throw new SparkException("This stage did not start, because its query has ended or failed.");
    }
  }

  private boolean isWanted() {
    return !action.isCancelled() && !spark.isStopped() && !query.hasLeftStageBehind();
  }
}
