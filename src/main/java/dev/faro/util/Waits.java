package dev.faro.util;

import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.TaskContext;

/** Helps a task's thread to wait in such a way that Spark can still kill the task. */
public final class Waits {
  /**
   * How often a waiting task checks its kill flag. By default, Spark sets that flag and does not
   * interrupt the thread.
   */
  public static final long KILL_CHECK_MILLIS = 100;

  private Waits() {}

  /** Waits for a call, unless the task is killed. */
  public static <T> T on(Future<T> call, TaskContext task, String awaited)
      throws InterruptedIOException, ExecutionException {
    while (true) {
      task.killTaskIfInterrupted();
      try {
        return call.get(KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        // Loop, to check the kill flag again.
      } catch (InterruptedException e) {
        throw interrupted(awaited, e);
      }
    }
  }

  /** Restores the thread's interrupt flag, and returns the exception that ends the wait. */
  public static InterruptedIOException interrupted(String awaited, InterruptedException cause) {
    Thread.currentThread().interrupt();
    InterruptedIOException failure =
        new InterruptedIOException("Interrupted waiting for " + awaited);
    failure.initCause(cause);
    return failure;
  }
}
