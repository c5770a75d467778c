package dev.faro.util;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waiting for what may never answer. */
public final class Waits {
  /** Spark kills a task by setting a flag, and by default does not interrupt it. */
  public static final long KILL_CHECK_MILLIS = 100;

  private Waits() {}

  /** Runs a call on a thread of its own, which is interrupted and left behind if time runs out. */
  public static <T> T within(Duration limit, String threadName, Callable<T> call)
      throws InterruptedException, ExecutionException, TimeoutException {
    Future<T> result = start(threadName, call);
    try {
      return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } finally {
      result.cancel(true);
    }
  }

  /** Starts a call on a thread of its own, which does not keep the JVM alive. */
  public static <T> Future<T> start(String threadName, Callable<T> call) {
    FutureTask<T> result = new FutureTask<>(call);
    Thread thread = new Thread(result, threadName);
    thread.setDaemon(true);
    thread.start();
    return result;
  }
}
