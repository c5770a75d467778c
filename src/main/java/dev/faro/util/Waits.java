package dev.faro.util;

import java.io.InterruptedIOException;

/** Waiting on a task's thread. */
public final class Waits {
  /** Spark kills a task by setting a flag, and by default does not interrupt it. */
  public static final long KILL_CHECK_MILLIS = 100;

  private Waits() {}

  /** Restores the thread's flag, and gives the error for a wait that must end. */
  public static InterruptedIOException interrupted(String awaited, InterruptedException cause) {
    Thread.currentThread().interrupt();
    InterruptedIOException failure =
        new InterruptedIOException("Interrupted waiting for " + awaited);
    failure.initCause(cause);
    return failure;
  }
}
