package dev.faro.delivery.driver;

import dev.faro.config.Flags;
import dev.faro.delivery.GenerationAddress;
import dev.faro.shim.Scala;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the host of a {@link GenerationAddress} from the cluster manager, by turning off the two
 * features of Spark that would pass it on. Spark reads their settings once, before any shuffle is
 * known to be remote, so this writes the private fields that hold them.
 */
public final class PlaceholderHosts {
  private static final Logger LOG = LoggerFactory.getLogger(PlaceholderHosts.class);
  private static final String LOCALITY = "spark.shuffle.reduceLocality.enabled";
  private static final String EXCLUSION = "spark.excludeOnFailure.application.fetchFailure.enabled";

  private PlaceholderHosts() {}

  /** Spark's own reducers prefer the hosts of their input, and containers are requested there. */
  public static void keepOutOfPreferredLocations(SparkContext spark) {
    if (turnOff(spark.env().mapOutputTracker(), "shuffleLocalityEnabled", LOCALITY)) {
      LOG.info("Faro turns {} off, since remote output is on no executor's host.", LOCALITY);
    }
  }

  /**
   * Beside the shuffle service, a fetch failure excludes its whole host. On YARN, an application
   * ends once it has excluded as many hosts as the cluster has, whether or not they exist.
   */
  public static void keepOutOfExcludedNodes(SparkContext spark) {
    if (Flags.isOn(spark.conf(), "spark.shuffle.service.enabled")
        && spark.taskScheduler() instanceof TaskSchedulerImpl scheduler
        && Scala.optional(scheduler.healthTrackerOpt())
            .filter(tracker -> turnOff(tracker, "EXCLUDE_FETCH_FAILURE_ENABLED", EXCLUSION))
            .isPresent()) {
      LOG.warn(
          "Faro turns {} off, since Spark would exclude a node that does not exist whenever remote output is lost.",
          EXCLUSION);
    }
  }

  /** Returns whether it was on. */
  private static boolean turnOff(Object owner, String field, String setting) {
    try {
      boolean wasOn = (Boolean) FieldUtils.readField(owner, field, /* forceAccess= */ true);
      FieldUtils.writeField(owner, field, false, /* forceAccess= */ true);
      return wasOn;
    } catch (IllegalAccessException | IllegalArgumentException e) {
      LOG.warn("Faro cannot turn {} off in this Spark. Set it to false: {}", setting, e.toString());
      return false;
    }
  }
}
