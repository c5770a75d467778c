package dev.faro.config;

import dev.faro.shim.SparkLine;
import java.io.File;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.JobArtifactSet$;
import org.apache.spark.SparkConf;
import org.apache.spark.package$;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks on the driver that executors will be able to load Faro's jars. Executors that cannot load
 * them fail with no clear error.
 */
public final class ExecutorClassPath {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorClassPath.class);
  private static final String KEY = "spark.executor.extraClassPath";
  private static final Pattern ISOLATES_SESSIONS = Pattern.compile("3\\.5\\.[0-5](\\D.*)?");

  private ExecutorClassPath() {}

  /**
   * Checks the jars of a fallback that runs in the executors' shuffle manager. An executor that
   * cannot load its manager dies, and Spark relaunches it forever. This throws if the set-up cannot
   * work, and warns if the driver cannot tell.
   *
   * @param jars how messages describe the jars that hold the needed classes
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
      if (onlyDriverHas(type, conf)) {
        throw fallback.refusal(remedy);
      }
    }
    LOG.warn("{}, so {}, unless you have done that already.", fallback.asSetting(), remedy);
  }

  /**
   * Checks that the tasks of the query that is being planned will be able to load Faro's classes.
   */
  public static void requireInSession(SparkConf conf) {
    requireInSession(conf, package$.MODULE$.SPARK_VERSION(), ExecutorClassPath.class);
  }

  /**
   * Before Spark 3.5.6, the tasks of a Spark Connect session do not see {@code --jars}
   * (SPARK-51537), except on YARN, which gives executors those jars in another way. Adding the jar
   * to each session would start Faro's threads and memory budgets once for each, and never end
   * them.
   */
  static void requireInSession(SparkConf conf, String sparkVersion, Class<?> needed) {
    if (ISOLATES_SESSIONS.matcher(sparkVersion).matches()
        && JobArtifactSet$.MODULE$.getCurrentJobArtifactState().isDefined()
        && !Utils.isLocalMaster(conf)
        && !conf.get("spark.master", "").equals("yarn")
        && onlyDriverHas(needed, conf)) {
      throw new IllegalStateException(
          "On Spark %s, the tasks of a Spark Connect session cannot load Faro from --jars or --packages (SPARK-51537). Use Spark 3.5.6 or later, or put Faro's jar in Spark's jars directory on every machine, or in %s. Until then, set %s=false."
              .formatted(sparkVersion, KEY, Settings.ENABLED.key()));
    }
  }

  private static boolean onlyDriverHas(Class<?> type, SparkConf conf) {
    return type.getClassLoader() != SparkConf.class.getClassLoader() && !mayBeListed(type, conf);
  }

  /**
   * Whether the executors' class path may hold the class's jar. Its path or name may differ there,
   * so any entry that names the same project counts.
   */
  private static boolean mayBeListed(Class<?> type, SparkConf conf) {
    String jar = type.getProtectionDomain().getCodeSource().getLocation().getPath();
    String project = type.getName().contains("celeborn") ? "celeborn" : "faro";
    String listed = conf.get(KEY, "");
    return listed.contains("*")
        || listed.contains(project)
        || listed.contains(new File(jar).getName());
  }
}
