package dev.faro.util;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.util.ThreadUtils;

/** A call that may never answer, on a thread of its own. Closing interrupts it and walks away. */
public final class TimedCall<T> implements AutoCloseable {
  private final FutureTask<T> result;

  public TimedCall(ThreadFactory threads, Callable<T> call) {
    result = new FutureTask<>(call);
    threads.newThread(result).start();
  }

  /** On a daemon thread of this name. */
  public TimedCall(String threadName, Callable<T> call) {
    this(ThreadUtils.namedThreadFactory(threadName), call);
  }

  /** May be called again after a timeout, to wait longer. */
  public T await(Duration limit) throws InterruptedException, ExecutionException, TimeoutException {
    return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    result.cancel(true);
  }
}
