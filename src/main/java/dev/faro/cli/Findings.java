package dev.faro.cli;

import dev.faro.util.Text;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/**
 * Prints the result of each {@link Doctor} check on one line as soon as it is known, and counts the
 * warnings and failures.
 */
final class Findings {
  private final Consumer<String> out;
  private int warnings;
  private int failures;

  Findings(Consumer<String> out) {
    this.out = out;
  }

  /** Runs a check that returns what it found, or throws with the cause and the remedy. */
  boolean passes(String subject, Callable<String> check) {
    try {
      pass(subject, check.call());
      return true;
    } catch (Exception | LinkageError e) {
      fail(subject, firstLine(e));
      return false;
    }
  }

  void pass(String subject, String text) {
    print("ok", subject, text);
  }

  void warn(String subject, String text) {
    warnings++;
    print("warn", subject, text);
  }

  void fail(String subject, String text) {
    failures++;
    print("FAIL", subject, text);
  }

  boolean hasFailure() {
    return failures > 0;
  }

  String verdict() {
    if (failures > 0) {
      return "Faro is not ready. Correct each line marked FAIL, and run this again.";
    }
    return warnings > 0 ? "Faro works, but see the warnings." : "Faro works.";
  }

  static String firstLine(Throwable failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return message.lines().findFirst().orElse(failure.toString());
  }

  private void print(String level, String subject, String text) {
    out.accept("%-4s  %-18s  %s".formatted(level, subject, Text.sanitize(text)));
  }
}
