package dev.faro.sql.safety;

import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/**
 * Recognizes the query stages that depend on no other stage. AQE submits them as soon as the query
 * starts, so it can never replan or drop them.
 */
final class LeafStages {
  private LeafStages() {}

  /** Whether the node is the exchange at the top of such a stage. */
  static boolean endsAt(SparkPlan node) {
    return node instanceof Exchange && !node.children().head().exists(LeafStages::isStage);
  }

  private static boolean isStage(SparkPlan node) {
    return node instanceof Exchange
        || node instanceof QueryStageExec
        || node instanceof ReusedExchangeExec
        || node instanceof InMemoryTableScanExec;
  }
}
