package dev.faro.util;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.util.ThreadUtils;

/**
 * Runs a call that may hang on a thread of its own, so that the caller can wait with a timeout.
 * Closing interrupts the call, and does not wait for it to end.
 */
public final class TimedCall<T> implements AutoCloseable {
  private final FutureTask<T> result;

  public TimedCall(ThreadFactory threads, Callable<T> call) {
    result = new FutureTask<>(call);
    threads.newThread(result).start();
  }

  /** Starts the call on a daemon thread with this name. */
  public TimedCall(String threadName, Callable<T> call) {
    this(ThreadUtils.namedThreadFactory(threadName), call);
  }

  /** Waits for the result. This may be called again after a timeout, to wait longer. */
  public T await(Duration limit) throws InterruptedException, ExecutionException, TimeoutException {
    return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    result.cancel(true);
  }
}
