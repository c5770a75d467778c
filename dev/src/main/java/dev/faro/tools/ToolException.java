package dev.faro.tools;

/** A failure that one line explains: the cause, then the remedy. */
public final class ToolException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int exitStatus;

  ToolException(String message, int exitStatus) {
    super(message);
    this.exitStatus = exitStatus;
  }

  public static ToolException badInput(String message) {
    return new ToolException(message, 2);
  }

  public static ToolException failed(String message) {
    return new ToolException(message, 1);
  }

  /** The first line of what an exception says, ready to be followed by a remedy. */
  public static String firstLine(Throwable cause) {
    String text = cause.getMessage() == null ? cause.toString() : cause.getMessage();
    return text.strip().lines().findFirst().orElse("").replaceAll("[.;:\\s]+$", "");
  }

  int exitStatus() {
    return exitStatus;
  }
}
