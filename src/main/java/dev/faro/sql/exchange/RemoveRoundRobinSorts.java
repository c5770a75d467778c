package dev.faro.sql.exchange;

import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.safety.DeterministicOutput;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * Removes the sort before a round robin whose input always comes in the same order. Spark sorts
 * only so that another attempt of a map task sends each row to the same partition.
 */
public final class RemoveRoundRobinSorts {
  private RemoveRoundRobinSorts() {}

  public static SparkPlan replace(SparkPlan node) {
    return node instanceof FaroExchangeExec exchange
            && exchange.decision().sortsBeforeRouting()
            && Declines.of(Rewrite.ROUND_ROBIN, exchange)
                .unless(
                    () -> DeterministicOutput.hasSameOrder(exchange.child()),
                    "another attempt of a task could get its rows in another order")
                .isAccepted()
        ? new FaroExchangeExec(
            exchange.outputPartitioning(),
            exchange.child(),
            exchange.shuffleOrigin(),
            exchange.advisoryPartitionSize(),
            ((PlannedExchange) exchange.decision()).withoutSort())
        : node;
  }
}
