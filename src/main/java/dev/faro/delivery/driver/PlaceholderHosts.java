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
 * Stops Spark from passing the placeholder host names of remote map output to the cluster manager,
 * by turning off reduce locality and host exclusion on fetch failure. Spark reads those two
 * settings once, before any shuffle is known to be remote, so this writes the private fields that
 * hold them. See {@link GenerationAddress}.
 */
public final class PlaceholderHosts {
  private static final Logger LOG = LoggerFactory.getLogger(PlaceholderHosts.class);
  private static final String LOCALITY = "spark.shuffle.reduceLocality.enabled";
  private static final String EXCLUSION = "spark.excludeOnFailure.application.fetchFailure.enabled";

  private PlaceholderHosts() {}

  /**
   * Turns off reduce locality, under which Spark would request containers on the hosts of a
   * reducer's input.
   */
  public static void keepOutOfPreferredLocations(SparkContext spark) {
    if (turnOff(spark.env().mapOutputTracker(), "shuffleLocalityEnabled", LOCALITY)) {
      LOG.info("Faro turns {} off, since remote output is on no executor's host.", LOCALITY);
    }
  }

  /**
   * Turns off host exclusion. With the external shuffle service, a fetch failure excludes its whole
   * host. On YARN, an application ends once it has excluded as many hosts as the cluster has,
   * whether or not they exist.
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

  /** Sets a boolean field to false, and returns whether it was true. */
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
