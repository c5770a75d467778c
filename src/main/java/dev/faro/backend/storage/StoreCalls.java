package dev.faro.backend.storage;

import dev.faro.backend.common.ClientThreads;
import dev.faro.config.Settings;
import dev.faro.util.Waits;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.TaskContext;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Makes requests in the background until they succeed. Throttling, a cut connection and silence are
 * reasons to try again, and only a lost object or a refusal is an answer. Cancelling a result ends
 * the trying.
 */
final class StoreCalls implements AutoCloseable {
  /** Many times what a store takes to begin its answer. */
  private static final long SLOW_MILLIS = 1000;

  private static final long SLOW_BYTES_PER_MILLI = 10_000;
  private static final int MAX_COPIES = 3;
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long MAX_PAUSE_MILLIS = 10_000;

  private final Duration timeout;
  private final ExecutorService pool;
  private final ScheduledThreadPoolExecutor timer;

  StoreCalls(Duration timeout) {
    // Connectors may have come with --jars.
    ThreadFactory threads =
        ClientThreads.named("faro-storage", Utils.getContextOrSparkClassLoader());
    this.timeout = timeout;
    this.pool = Executors.newCachedThreadPool(threads);
    this.timer = new ScheduledThreadPoolExecutor(1, threads);
    timer.setRemoveOnCancelPolicy(true);
  }

  /** A request that is slow is made again beside the first, and the sooner answer counts. */
  <T> CompletableFuture<T> read(long bytes, Callable<T> request) {
    Call<T> call = new Call<>(request, /* readsOnly= */ true);
    call.watch(SLOW_MILLIS + bytes / SLOW_BYTES_PER_MILLI);
    return call.start();
  }

  /** One try at a time. The connector's own timeouts end a try that stalls. */
  <T> CompletableFuture<T> change(Callable<T> request) {
    return new Call<>(request, /* readsOnly= */ false).start();
  }

  /** Waits for a result, and throws an {@link IOException} only if its object is lost. */
  static <T> T await(Future<T> result, TaskContext task) throws IOException {
    try {
      return Waits.on(result, task, "the store");
    } catch (ExecutionException e) {
      if (DamagedObjectException.meansLoss(e.getCause())
          && e.getCause() instanceof IOException loss) {
        throw loss;
      }
      throw new IllegalStateException(
          "A request to %s failed: %s".formatted(Settings.STORAGE_PATH.key(), e.getCause()),
          e.getCause());
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    pool.shutdownNow();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the result.
  private final class Call<T> {
    private final Callable<T> request;
    private final boolean readsOnly;
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final long startNanos = System.nanoTime();
    private final AtomicInteger copies = new AtomicInteger(1);
    private volatile @Nullable Throwable latestFailure;

    Call(Callable<T> request, boolean readsOnly) {
      this.request = request;
      this.readsOnly = readsOnly;
    }

    CompletableFuture<T> start() {
      launch(FIRST_PAUSE_MILLIS);
      return result;
    }

    void watch(long millis) {
      later(
          millis,
          () -> {
            if (!failIfOverdue()) {
              if (copies.getAndIncrement() < MAX_COPIES) {
                launch(FIRST_PAUSE_MILLIS);
              }
              watch(Math.max(millis, Math.min(MAX_PAUSE_MILLIS, 2 * millis)));
            }
          });
    }

    private void launch(long pauseAfterFailure) {
      pool.execute(
          () -> {
            try {
              if (!result.isDone()) {
                result.complete(request.call());
              }
            } catch (Throwable e) {
              retryOrFail(e, pauseAfterFailure);
            }
          });
    }

    private void retryOrFail(Throwable failure, long pause) {
      latestFailure = failure;
      boolean refused =
          failure instanceof AccessDeniedException || failure instanceof AccessControlException;
      if (!(failure instanceof IOException)
          || refused
          || pool.isShutdown()
          || (readsOnly && DamagedObjectException.meansLoss(failure))) {
        result.completeExceptionally(failure);
      } else if (!failIfOverdue()) {
        later(
            ThreadLocalRandom.current().nextLong(pause / 2, pause),
            () -> launch(Math.min(MAX_PAUSE_MILLIS, 2 * pause)));
      }
    }

    private boolean failIfOverdue() {
      boolean overdue = System.nanoTime() - startNanos > timeout.toNanos();
      if (overdue) {
        result.completeExceptionally(
            new IOException(
                "no success within %d s (%s); the last error was %s"
                    .formatted(timeout.toSeconds(), Settings.STORAGE_TIMEOUT.key(), latestFailure),
                latestFailure));
      }
      return overdue;
    }

    /** Cancelled with the result, or the timer would keep the result's bytes. */
    private void later(long millis, Runnable step) {
      Future<?> scheduled = timer.schedule(step, millis, TimeUnit.MILLISECONDS);
      result.whenComplete((value, failure) -> scheduled.cancel(false));
    }
  }
}
