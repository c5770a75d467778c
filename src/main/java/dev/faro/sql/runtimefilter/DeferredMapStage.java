package dev.faro.sql.runtimefilter;

import dev.faro.memory.HeapBudget;
import dev.faro.util.Waits;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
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

  private final FaroExchangeExec node;
  private final QueryEndWatcher query;
  private final SparkContext spark;
  private final List<RuntimeFilter> filters;
  private final CompletableFuture<Void> resolved;
  private final Supplier<Future<MapOutputStatistics>> start;
  private final Promise<MapOutputStatistics> result = Promise$.MODULE$.apply();
  private final FutureAction<MapOutputStatistics> action =
      new ComplexFutureAction<>(submitter -> result.future());

  private DeferredMapStage(
      FaroExchangeExec node,
      List<RuntimeFilter> filters,
      Supplier<Future<MapOutputStatistics>> start) {
    this.node = node;
    this.query = new QueryEndWatcher(node);
    this.spark = node.sparkContext();
    this.filters = filters;
    this.resolved =
        CompletableFuture.allOf(
            filters.stream().map(RuntimeFilter::resolved).toArray(CompletableFuture<?>[]::new));
    this.start = start;
  }

  /** Returns the stage's statistics, as a future that AQE can cancel as it would a job. */
  static Future<MapOutputStatistics> submit(
      FaroExchangeExec node,
      List<RuntimeFilter> filters,
      Supplier<Future<MapOutputStatistics>> start) {
    DeferredMapStage stage = new DeferredMapStage(node, filters, start);
    stage.runAfter(CompletableFuture.completedFuture(null));
    return stage.action;
  }

  /** Keeps the caller's session and local properties, and has no thread until the event. */
  private void runAfter(CompletableFuture<?> event) {
    ThreadFactory threads = ThreadUtils.namedThreadFactory("faro-deferred-stage");
    ExecutorService later =
        new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads) {
          @Override
          @SuppressWarnings("FutureReturnValueIgnored") // The work reports its own failure.
          public void execute(Runnable work) {
            event.thenRun(() -> super.execute(work));
          }
        };
    node.inBackground(later, this::run);
  }

  private void run() {
    try {
      awaitFilters();
      if (!resolved.isDone() && query.mayBeCancelled()) {
        // A cancelled query must not start a scan now, and a live one must not fail.
        runAfter(resolved);
        return;
      }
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
    long maxNanos =
        Collections.min(filters.stream().map(RuntimeFilter::maxWait).toList()).toNanos();
    for (long begun = System.nanoTime();
        !resolved.isDone() && isWanted() && System.nanoTime() - begun < maxNanos; ) {
      try {
        resolved.get(Waits.KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillWaiting) {
        // The loop checks again whether the query still needs the stage.
      }
    }
    if (!isWanted() || filters.stream().anyMatch(RuntimeFilter::hasFailedSource)) {
      throw new SparkException("This stage did not start, because its query has ended or failed.");
    }
  }

  private boolean isWanted() {
    return !action.isCancelled() && !spark.isStopped() && !query.hasLeftStageBehind();
  }
}
