package dev.faro.util;

import java.io.InterruptedIOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.TaskContext;

/** Waiting on a task's thread. */
public final class Waits {
  /** Spark kills a task by setting a flag, and by default does not interrupt it. */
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
        // Time to look at the kill flag again.
      } catch (InterruptedException e) {
        throw interrupted(awaited, e);
      }
    }
  }

  /** Restores the thread's flag, and gives the error for a wait that must end. */
  public static InterruptedIOException interrupted(String awaited, InterruptedException cause) {
    Thread.currentThread().interrupt();
    InterruptedIOException failure =
        new InterruptedIOException("Interrupted waiting for " + awaited);
    failure.initCause(cause);
    return failure;
  }
}
