package dev.faro.cli;

import org.apache.spark.SparkConf;

/**
 * Ends a command-line tool that runs under {@code spark-submit}, so that the cluster manager sees
 * the right exit status.
 */
final class Exit {
  private Exit() {}

  /**
   * Exits the JVM, which also ends the threads of a client that is still trying to reach its
   * service. YARN's application master treats any exit as a failure, so there this method returns
   * if the status is 0.
   */
  static void withStatus(int status) {
    SparkConf conf = new SparkConf();
    boolean inApplicationMaster =
        conf.get("spark.master", "").equals("yarn")
            && conf.get("spark.submit.deployMode", "").equals("cluster");
    if (status != 0 || !inApplicationMaster) {
      System.exit(status);
    }
  }
}
