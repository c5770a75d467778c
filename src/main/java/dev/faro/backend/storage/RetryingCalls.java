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
 * Runs requests to the object store in the background, with retries, exponential backoff and hedged
 * reads.
 *
 * <p>Throttling and broken connections are retried until the storage timeout. A {@link
 * PermanentError}, or a lost object in a read, fails at once. Cancelling a result stops its
 * retries.
 */
final class RetryingCalls implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RetryingCalls.class);

  /**
   * A read is hedged after this time, which is many times a store's usual time to the first byte.
   */
  private static final long SLOW_MILLIS = 1000;

  private static final long SLOW_BYTES_PER_MILLI = 10_000;
  private static final int MAX_COPIES = 3;

  /**
   * The limit on hedged reads at one time. If every read is slow, the store is throttling, and
   * hedging them all would make that worse.
   */
  private static final int MAX_HEDGED_READS = 8;

  private static final int PROGRESS_CHECKS_PER_TIMEOUT = 10;
  private static final Duration WARNING_INTERVAL = Duration.ofSeconds(30);
  private static final long FIRST_BACKOFF_MILLIS = 50;
  private static final long MAX_BACKOFF_MILLIS = 10_000;

  private final Duration timeout;
  private final ExecutorService pool;
  private final ScheduledThreadPoolExecutor timer;
  private final Semaphore hedgedReads = new Semaphore(MAX_HEDGED_READS);
  private long retries;
  private long warnedNanos;

  RetryingCalls(Duration timeout) {
    // Use Spark's class loader, since connectors may have come with --jars.
    ThreadFactory threads =
        ClientThreads.named("faro-storage", Utils.getContextOrSparkClassLoader());
    this.timeout = timeout;
    this.pool = Executors.newCachedThreadPool(threads);
    this.timer = new ScheduledThreadPoolExecutor(1, threads);
    timer.setRemoveOnCancelPolicy(true);
  }

  /**
   * Starts a read. If it is slow, it is hedged: the request is sent again, and the first answer
   * counts.
   */
  <T> CompletableFuture<T> read(long bytes, Callable<T> request) {
    Call<T> call = new Call<>(request, /* readsOnly= */ true);
    call.hedgeIfSlow(SLOW_MILLIS + bytes / SLOW_BYTES_PER_MILLI);
    return call.start();
  }

  /**
   * Starts a request that must not be hedged, such as a write. One try runs at a time, and is
   * interrupted at the timeout.
   */
  <T> CompletableFuture<T> runUnhedged(Callable<T> request) {
    return runUnhedged(() -> 0, request);
  }

  /**
   * Starts a long request that must not be hedged. It times out only if {@code progress} stops
   * changing.
   */
  <T> CompletableFuture<T> runUnhedged(LongSupplier progress, Callable<T> request) {
    Call<T> call = new Call<>(request, /* readsOnly= */ false);
    call.failIfStalled(progress, progress.getAsLong(), 0);
    return call.start();
  }

  /**
   * Waits for a result. This throws an {@link IOException} if the object is lost or the thread is
   * interrupted, and an unchecked exception for any other failure.
   */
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

  /**
   * Logs a retry, but at most one in each interval, since thousands of requests may fail together.
   */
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
      launch(FIRST_BACKOFF_MILLIS);
      return result;
    }

    void hedgeIfSlow(long millis) {
      schedule(
          millis,
          () -> {
            if (!failIfOverdue()) {
              if (copies.get() < MAX_COPIES && hedgedReads.tryAcquire()) {
                copies.incrementAndGet();
                result.whenComplete((value, failure) -> hedgedReads.release());
                launch(FIRST_BACKOFF_MILLIS);
              }
              hedgeIfSlow(Math.max(millis, Math.min(MAX_BACKOFF_MILLIS, 2 * millis)));
            }
          });
    }

    void failIfStalled(LongSupplier progress, long before, int idleChecks) {
      if (idleChecks == PROGRESS_CHECKS_PER_TIMEOUT) {
        timeOut();
        Optional.ofNullable(latestTry).ifPresent(stalled -> stalled.cancel(true));
        return;
      }
      schedule(
          timeout.toMillis() / PROGRESS_CHECKS_PER_TIMEOUT,
          () -> {
            long now = progress.getAsLong();
            failIfStalled(progress, now, now == before ? idleChecks + 1 : 0);
          });
    }

    private void launch(long backoffAfterFailure) {
      latestTry =
          pool.submit(
              () -> {
                try {
                  if (!result.isDone()) {
                    result.complete(request.call());
                  }
                } catch (Throwable e) {
                  retryOrFail(e, backoffAfterFailure);
                }
              });
    }

    private void retryOrFail(Throwable failure, long backoff) {
      latestFailure = failure;
      if (!(failure instanceof IOException)
          || PermanentError.of(failure).isPresent()
          || pool.isShutdown()
          || (readsOnly && DamagedObjectException.meansLoss(failure))) {
        result.completeExceptionally(failure);
      } else if (!result.isDone() && !failIfOverdue()) {
        logRetry(failure);
        schedule(
            ThreadLocalRandom.current().nextLong(backoff / 2, backoff),
            () -> launch(Math.min(MAX_BACKOFF_MILLIS, 2 * backoff)));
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

    /**
     * Schedules a step, and cancels it when the result completes. Otherwise, the timer would keep
     * the result's bytes in memory.
     */
    private void schedule(long millis, Runnable step) {
      Future<?> scheduled = timer.schedule(step, millis, TimeUnit.MILLISECONDS);
      result.whenComplete((value, failure) -> scheduled.cancel(false));
    }
  }
}
