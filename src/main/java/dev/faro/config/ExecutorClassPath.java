package dev.faro.config;

import dev.faro.shim.SparkLine;
import java.io.File;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Executors that cannot load their manager die and are relaunched for ever, without a word. */
public final class ExecutorClassPath {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorClassPath.class);
  private static final String KEY = "spark.executor.extraClassPath";

  private ExecutorClassPath() {}

  /**
   * For a fallback that runs in the executors' manager. It refuses what cannot work, and warns of
   * what the driver cannot see.
   *
   * @param jars names those that hold the classes, for people
   */
  public static void require(
      SparkConf conf, Fallback fallback, String jars, List<Class<?>> needed) {
    if (SparkLine.executorsCanLoadManager() || Utils.isLocalMaster(conf)) {
      return;
    }
    String remedy =
        "Spark 3.5's executors need %s on their own class path, which --jars does not reach. Use Spark's jars directory on every machine, or %s"
            .formatted(jars, KEY);
    for (Class<?> type : needed) {
      if (type.getClassLoader() != SparkConf.class.getClassLoader() && !mayBeListed(type, conf)) {
        throw fallback.refusal(remedy);
      }
    }
    LOG.warn("{}, so {}, if that is not yet so.", fallback.asSetting(), remedy);
  }

  /** Executors may have the jar elsewhere or by another name, but not by another project's. */
  private static boolean mayBeListed(Class<?> type, SparkConf conf) {
    String jar = type.getProtectionDomain().getCodeSource().getLocation().getPath();
    String project = type.getName().contains("celeborn") ? "celeborn" : "faro";
    String listed = conf.get(KEY, "");
    return listed.contains("*")
        || listed.contains(project)
        || listed.contains(new File(jar).getName());
  }
}
