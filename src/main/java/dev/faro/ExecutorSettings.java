package dev.faro;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.resource.ResourceProfile;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.cluster.CoarseGrainedClusterMessages.RetrieveSparkAppConfig;
import org.apache.spark.scheduler.cluster.CoarseGrainedSchedulerBackend;
import org.apache.spark.util.RpcUtils;

/**
 * Makes Spark 3.5's executors use the sort shuffle manager, because they construct their manager
 * before they have loaded Faro from {@code --jars}.
 *
 * <p>The driver's settings must still name Faro's manager, because users create their next
 * SparkContext from them. Spark copies those settings once, for the first executor that asks. So
 * the manager is {@code sort} only while the context starts: this class asks for the settings as an
 * executor would, and then restores Faro's name. It is a listener only because Spark constructs
 * listeners at the right moment, on the thread that starts the context.
 */
public final class ExecutorSettings extends SparkListener {
  private static final String MANAGER = "spark.shuffle.manager";
  private static final String LISTENERS = "spark.extraListeners";
  private static final String NAME = ExecutorSettings.class.getName();

  /** Internal to Faro. Spark calls this once its scheduler runs. */
  public ExecutorSettings(SparkConf conf) {
    RpcUtils.makeDriverRef(
            CoarseGrainedSchedulerBackend.ENDPOINT_NAME(), conf, SparkEnv.get().rpcEnv())
        .askSync(
            new RetrieveSparkAppConfig(ResourceProfile.DEFAULT_RESOURCE_PROFILE_ID()),
            Scala.tag(Object.class));
    conf.set(MANAGER, FaroShuffleManager.class.getName());
    List<String> others = new ArrayList<>(List.of(conf.get(LISTENERS).split(",", -1)));
    others.remove(NAME);
    if (others.isEmpty()) {
      conf.remove(LISTENERS);
    } else {
      conf.set(LISTENERS, String.join(",", others));
    }
  }

  static void useSortShuffle(SparkConf conf) {
    conf.set(MANAGER, "sort");
    // This listener goes first, so that the user's listeners see the restored settings.
    conf.set(LISTENERS, conf.contains(LISTENERS) ? NAME + "," + conf.get(LISTENERS) : NAME);
  }
}
