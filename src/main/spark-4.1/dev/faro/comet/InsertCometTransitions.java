package dev.faro.comet;

import dev.faro.shim.Scala;
import dev.faro.sql.exchange.PlanExchangeReads;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.comet.CometPlan;
import org.apache.spark.sql.comet.CometSparkToColumnarExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * Puts a node between each of Comet's operators and an exchange beside it. It runs last, since
 * Comet finds a partial aggregate only through nodes that it knows.
 */
final class InsertCometTransitions extends Rule<SparkPlan> {
  private static final CometTransitions CROSSING = new ArrowTransitions();

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformUp(Scala.total(InsertCometTransitions::below));
  }

  private static SparkPlan below(SparkPlan node) {
    if (node instanceof FaroExchangeExec) {
      return node.mapChildren(InsertCometTransitions::fromComet);
    }
    return isNative(node) && !(node instanceof CometSparkToColumnarExec)
        ? node.mapChildren(InsertCometTransitions::toComet)
        : node;
  }

  private static SparkPlan fromComet(SparkPlan input) {
    return isNative(input) && SharedTypes.includeAll(input.schema())
        ? new FaroFromCometExec(input, CROSSING)
        : input;
  }

  private static SparkPlan toComet(SparkPlan input) {
    // Spark converts an exchange of nested values, which has no vectors of Spark's kind to give.
    SparkPlan read = input instanceof RowToColumnarExec conversion ? conversion.child() : input;
    return PlanExchangeReads.readsExchange(read) ? new FaroToCometExec(read, CROSSING) : input;
  }

  private static boolean isNative(SparkPlan node) {
    return node instanceof CometPlan && node.supportsColumnar();
  }
}
