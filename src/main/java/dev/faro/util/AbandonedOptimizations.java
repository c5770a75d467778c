package dev.faro.util;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs one line each time that Faro abandons an optimization. The query then runs as Spark planned
 * it.
 */
public final class AbandonedOptimizations {
  private static final Logger LOG = LoggerFactory.getLogger(AbandonedOptimizations.class);

  private AbandonedOptimizations() {}

  /**
   * Logs that the optimization has reached one of its limits.
   *
   * @param node the optimization's node name in {@code EXPLAIN}
   * @param reason a clause without variable parts, so that log lines can be counted by reason
   */
  public static void atLimit(String node, String reason, String details) {
    LOG.info(line(node, reason, details));
  }

  /** Logs that the optimization has thrown an exception. */
  public static void onFailure(String node, String reason, Throwable failure) {
    LOG.warn(line(node, reason, "The query runs without it."), failure);
  }

  private static String line(String node, String reason, String details) {
    return Text.sanitize("%s was abandoned because %s. %s".formatted(node, reason, details));
  }
}
