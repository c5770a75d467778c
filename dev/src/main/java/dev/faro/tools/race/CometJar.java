package dev.faro.tools.race;

import dev.faro.shim.SparkLine;
import dev.faro.tools.MavenJars;
import dev.faro.tools.Tool;
import java.io.IOException;

/** Apache DataFusion Comet, which is fetched only when it is measured. */
public final class CometJar {
  public static final String SPARK_LINE = "4.1";

  private CometJar() {}

  public static boolean fitsThisSpark() {
    return SparkLine.NAME.equals(SPARK_LINE);
  }

  static String classPath(Tool tool) throws IOException {
    return MavenJars.fetch(tool, "org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0")
        .toString();
  }
}
