package dev.faro.backend.storage;

import dev.faro.backend.common.ClientThreads;
import dev.faro.config.Settings;
import dev.faro.util.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import org.apache.spark.TaskContext;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes requests in the background until they succeed. Throttling, a cut connection and silence are
 * reasons to try again, and only a lost object or a {@link PermanentError} is an answer. Cancelling
 * a result ends the trying.
 */
final class RetryingCalls implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RetryingCalls.class);

  /** Many times what a store takes to begin its answer. */
  private static final long SLOW_MILLIS = 1000;

  private static final long SLOW_BYTES_PER_MILLI = 10_000;
  private static final int MAX_COPIES = 3;

  /**
   * Where every read is slow, the store is throttling, and copies of them all would add to that.
   */
  private static final int MAX_EXTRA_READS = 8;

  private static final int PROGRESS_CHECKS_PER_TIMEOUT = 10;
  private static final Duration WARNING_INTERVAL = Duration.ofSeconds(30);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long MAX_PAUSE_MILLIS = 10_000;

  private final Duration timeout;
  private final ExecutorService pool;
  private final ScheduledThreadPoolExecutor timer;
  private final Semaphore extraReads = new Semaphore(MAX_EXTRA_READS);
  private long retries;
  private long warnedNanos;

  RetryingCalls(Duration timeout) {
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
    call.repeatIfSlow(SLOW_MILLIS + bytes / SLOW_BYTES_PER_MILLI);
    return call.start();
  }

  /** One try at a time, which is interrupted at the timeout. */
  <T> CompletableFuture<T> change(Callable<T> request) {
    return change(() -> 0, request);
  }

  /** The same for a long request, which may go on for as long as its progress keeps changing. */
  <T> CompletableFuture<T> change(LongSupplier progress, Callable<T> request) {
    Call<T> call = new Call<>(request, /* readsOnly= */ false);
    call.failIfStalled(progress, progress.getAsLong(), 0);
    return call.start();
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
      String reason =
          PermanentError.of(e.getCause())
              .map(error -> ", because " + error.problemAndRemedy() + ". The cause")
              .orElse("");
      throw new IllegalStateException(
          "A request to %s failed%s: %s"
              .formatted(Settings.STORAGE_PATH.key(), reason, e.getCause()),
          e.getCause());
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    pool.shutdownNow();
  }

  /** Thousands of requests may fail together, so one line speaks for them all. */
  private synchronized void logRetry(Throwable failure) {
    long now = System.nanoTime();
    if (retries++ == 0 || now - warnedNanos >= WARNING_INTERVAL.toNanos()) {
      warnedNanos = now;
      LOG.warn(
          "A request to {} failed, and Faro is trying again for up to {} s. This is retry {} of this process: {}",
          Settings.STORAGE_PATH.key(),
          timeout.toSeconds(),
          retries,
          failure.toString());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome goes to the result.
  private final class Call<T> {
    private final Callable<T> request;
    private final boolean readsOnly;
    private final CompletableFuture<T> result = new CompletableFuture<>();
    private final long startNanos = System.nanoTime();
    private final AtomicInteger copies = new AtomicInteger(1);
    private volatile @Nullable Future<?> latestTry;
    private volatile @Nullable Throwable latestFailure;

    Call(Callable<T> request, boolean readsOnly) {
      this.request = request;
      this.readsOnly = readsOnly;
    }

    CompletableFuture<T> start() {
      launch(FIRST_PAUSE_MILLIS);
      return result;
    }

    void repeatIfSlow(long millis) {
      later(
          millis,
          () -> {
            if (!failIfOverdue()) {
              if (copies.get() < MAX_COPIES && extraReads.tryAcquire()) {
                copies.incrementAndGet();
                result.whenComplete((value, failure) -> extraReads.release());
                launch(FIRST_PAUSE_MILLIS);
              }
              repeatIfSlow(Math.max(millis, Math.min(MAX_PAUSE_MILLIS, 2 * millis)));
            }
          });
    }

    void failIfStalled(LongSupplier progress, long before, int idleChecks) {
      if (idleChecks == PROGRESS_CHECKS_PER_TIMEOUT) {
        timeOut();
        Optional.ofNullable(latestTry).ifPresent(stalled -> stalled.cancel(true));
        return;
      }
      later(
          timeout.toMillis() / PROGRESS_CHECKS_PER_TIMEOUT,
          () -> {
            long now = progress.getAsLong();
            failIfStalled(progress, now, now == before ? idleChecks + 1 : 0);
          });
    }

    private void launch(long pauseAfterFailure) {
      latestTry =
          pool.submit(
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
      if (!(failure instanceof IOException)
          || PermanentError.of(failure).isPresent()
          || pool.isShutdown()
          || (readsOnly && DamagedObjectException.meansLoss(failure))) {
        result.completeExceptionally(failure);
      } else if (!result.isDone() && !failIfOverdue()) {
        logRetry(failure);
        later(
            ThreadLocalRandom.current().nextLong(pause / 2, pause),
            () -> launch(Math.min(MAX_PAUSE_MILLIS, 2 * pause)));
      }
    }

    private boolean failIfOverdue() {
      boolean overdue = System.nanoTime() - startNanos > timeout.toNanos();
      if (overdue) {
        timeOut();
      }
      return overdue;
    }

    private void timeOut() {
      Throwable latest = latestFailure;
      result.completeExceptionally(
          new IOException(
              "no success within %d s (%s); %s"
                  .formatted(
                      timeout.toSeconds(),
                      Settings.STORAGE_TIMEOUT.key(),
                      latest == null ? "the store did not answer" : "the last error was " + latest),
              latest));
    }

    /** Cancelled with the result, or the timer would keep the result's bytes. */
    private void later(long millis, Runnable step) {
      Future<?> scheduled = timer.schedule(step, millis, TimeUnit.MILLISECONDS);
      result.whenComplete((value, failure) -> scheduled.cancel(false));
    }
  }
}
