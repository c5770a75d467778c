package dev.faro.shim;

import java.util.List;
import org.apache.spark.package$;
import scala.util.Properties;

/**
 * Describes this Faro jar, and checks that it was built for the running Spark and Scala versions.
 * It uses nothing that differs between Spark versions, so that it loads on any of them.
 */
public final class FaroJar {
  private static final List<String> LINES = List.of("3.5", "4.0", "4.1", "4.2", "4.3");

  private FaroJar() {}

  /**
   * Returns text such as "Faro 0.2.0 (commit 1a2b…) for Spark 3.5". The doctor calls this in
   * whichever release an executor has loaded, so its name and signature must not change.
   */
  public static String describe() {
    return "%s for Spark %s".formatted(FaroBuild.current().describe(), SparkLine.NAME);
  }

  /**
   * Fails with a clear message if this jar is for another Spark or Scala version, before an obscure
   * linkage error can occur.
   */
  public static void requireMatch() {
    requireMatch(package$.MODULE$.SPARK_VERSION(), Properties.versionNumberString());
  }

  static void requireMatch(String sparkVersion, String scalaVersion) {
    String line = sparkVersion.replaceFirst("^(\\d+\\.\\d+).*", "$1");
    if (!line.equals(SparkLine.NAME)) {
      String remedy =
          LINES.contains(line)
              ? "use faro-spark-" + line + "-" + FaroBuild.current().version() + ".jar"
              : "Faro has jars for Spark " + String.join(", ", LINES) + " only";
      throw new IllegalStateException(
          "This Faro jar is for Spark %s, but this is Spark %s; %s."
              .formatted(SparkLine.NAME, sparkVersion, remedy));
    }
    if (!scalaVersion.startsWith(SparkLine.SCALA + ".")) {
      throw new IllegalStateException(
          "This Faro jar is for Scala %s, but this Spark was built with Scala %s; use a Spark built with %s."
              .formatted(SparkLine.SCALA, scalaVersion, SparkLine.SCALA));
    }
  }
}
