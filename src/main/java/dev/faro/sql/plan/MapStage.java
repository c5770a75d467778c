package dev.faro.sql.plan;

import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;

/**
 * Gets or replaces the child plan of a shuffle exchange, looking through the node with which Faro
 * coalesces small map tasks.
 */
public final class MapStage {
  private MapStage() {}

  public static SparkPlan lastOperator(FaroExchangeExec exchange) {
    return exchange.child() instanceof FaroMergeMapsExec maps ? maps.child() : exchange.child();
  }

  /** Returns the exchange with another node in the place of {@link #lastOperator}. */
  public static SparkPlan withLastOperator(FaroExchangeExec exchange, SparkPlan operator) {
    return Rules.withChild(
        exchange,
        exchange.child() instanceof FaroMergeMapsExec maps
            ? Rules.withChild(maps, operator)
            : operator);
  }
}
