package dev.faro.tools;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/** Starts a Spark that listens on loopback only and keeps its files in one directory. */
public final class LocalSpark {
  private static final String MASTER = "local[2]";
  public static final int EXECUTOR_MEGABYTES = 2048;

  private LocalSpark() {}

  /** Two threads in the driver, or so many JVMs with one core each. */
  public static String master(int executors) {
    return executors == 0
        ? MASTER
        : "local-cluster[%d,1,%d]".formatted(executors, EXECUTOR_MEGABYTES);
  }

  public static SparkSession start(Path scratch, Map<String, String> settings) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master(MASTER)
            .appName("faro-dev")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.local.dir", scratch.toString())
            .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString());
    settings.forEach(builder::config);
    return builder.getOrCreate();
  }
}
