package dev.faro.shim;

import java.util.ResourceBundle;

/**
 * The Spark minor version (the "line", such as 3.5) and the Scala version that this jar was built
 * for.
 */
public final class SparkLine {
  private static final ResourceBundle BUILD = ResourceBundle.getBundle("dev.faro.shim.line");

  public static final String NAME = BUILD.getString("spark");
  public static final String SCALA = BUILD.getString("scala");

  private SparkLine() {}

  /** Whether executors load the application's jars before they build their shuffle manager. */
  public static boolean executorsCanLoadManager() {
    return !NAME.startsWith("3.");
  }
}
