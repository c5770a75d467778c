package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.Optional;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.faro.FaroExchangeExec;

/** Finds Faro's exchanges in a plan, also behind AQE's query stages and shuffle reads. */
public final class FaroExchanges {
  private FaroExchanges() {}

  /**
   * Whether the node is one of Faro's exchanges, or the stage or shuffle read that stands for one.
   */
  public static boolean readsExchange(SparkPlan node) {
    return exchangeReadBy(node).isPresent();
  }

  /** Returns the exchange for which {@link #readsExchange} is true. */
  public static Optional<FaroExchangeExec> exchangeReadBy(SparkPlan node) {
    if (node instanceof AQEShuffleReadExec read) {
      return exchangeReadBy(read.child());
    } else if (node instanceof ShuffleQueryStageExec stage) {
      return exchangeReadBy((SparkPlan) stage.shuffle());
    }
    return node instanceof FaroExchangeExec exchange ? Optional.of(exchange) : Optional.empty();
  }

  /** Returns the first of Faro's exchanges at or below the node. */
  static Optional<FaroExchangeExec> firstIn(SparkPlan plan) {
    return Scala.optional(plan.find(FaroExchanges::readsExchange))
        .flatMap(FaroExchanges::exchangeReadBy);
  }
}
