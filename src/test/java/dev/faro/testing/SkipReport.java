package dev.faro.testing;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Prints why each test was skipped. Maven only counts them. */
public final class SkipReport implements TestExecutionListener {
  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      executionSkipped(test, result.getThrowable().map(Throwable::getMessage).orElse(""));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    String name =
        test.getSource().orElse(null) instanceof MethodSource method
            ? method.getJavaClass().getSimpleName() + "#" + method.getMethodName()
            : test.getDisplayName();
    System.out.println(
        "NOT RUN: " + name + ": " + reason.replaceFirst("^(.* ==>|Assumption failed:) ", ""));
  }
}
