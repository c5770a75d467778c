package dev.faro.sql.exchange;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.Rules;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroRowsExec;
import org.apache.spark.sql.faro.FaroSelectExec;

/**
 * Removes the conversions that Spark puts beside Faro's nodes. Spark assumes that a node takes what
 * it gives, but the exchange takes rows or batches as they come, and can give either.
 */
public final class RemoveConversions extends Rule<SparkPlan> {
  public RemoveConversions() {}

  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan below = plan.transformUp(Scala.total(RemoveConversions::belowNode));
    // The result is a consumer of whole rows, too.
    return below instanceof ColumnarToRowExec result
            && PlanExchangeReads.givesBatches(result.child())
        ? new FaroRowsExec(result.child())
        : below;
  }

  private static SparkPlan belowNode(SparkPlan node) {
    if (PlanExchangeReads.convertsItsOwnInput(node) || node instanceof FaroSelectExec) {
      return node.mapChildren(RemoveConversions::unconverted);
    } else if (node instanceof FaroExchangeExec exchange) {
      SparkPlan input = unconverted(exchange.child());
      boolean fits = input.supportsRowBased() || exchange.decision().acceptsBatches();
      return Rules.withChild(node, fits ? input : new ColumnarToRowExec(input));
    }
    return node;
  }

  private static SparkPlan unconverted(SparkPlan node) {
    boolean converts = node instanceof RowToColumnarExec || node instanceof ColumnarToRowExec;
    return converts ? node.children().head() : node;
  }
}
