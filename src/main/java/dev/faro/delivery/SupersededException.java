package dev.faro.delivery;

/**
 * This exception ends a task whose shuffle was removed or restarted while the task ran. Spark has
 * already stopped waiting for such a task.
 */
public final class SupersededException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SupersededException(String message) {
    super(message);
  }
}
