package dev.faro.delivery;

/** A task works on a generation that is gone. Spark has already stopped waiting for that task. */
public final class SupersededException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public SupersededException(String message) {
    super(message);
  }
}
