package dev.faro.comet;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.FaroExchanges;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.comet.CometPlan;
import org.apache.spark.sql.comet.CometSparkToColumnarExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * A rule that inserts a transition node wherever a Comet operator feeds a Faro exchange or reads
 * from one. It runs last, since Comet finds a partial aggregate only through nodes that it knows.
 */
final class InsertCometTransitions extends Rule<SparkPlan> {
  private static final CometTransitions TRANSITIONS = new ArrowTransitions();

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return plan.transformUp(Scala.total(InsertCometTransitions::insertBelow));
  }

  private static SparkPlan insertBelow(SparkPlan node) {
    if (node instanceof FaroExchangeExec) {
      return node.mapChildren(InsertCometTransitions::fromComet);
    }
    return isNative(node) && !(node instanceof CometSparkToColumnarExec)
        ? node.mapChildren(InsertCometTransitions::toComet)
        : node;
  }

  private static SparkPlan fromComet(SparkPlan input) {
    return isNative(input) && SharedTypes.includeAll(input.schema())
        ? new FaroFromCometExec(input, TRANSITIONS)
        : input;
  }

  private static SparkPlan toComet(SparkPlan input) {
    // Spark puts a RowToColumnarExec above an exchange of nested values, which cannot give Spark's
    // vectors. Comet does not need it.
    SparkPlan read = input instanceof RowToColumnarExec conversion ? conversion.child() : input;
    return FaroExchanges.readsExchange(read) ? new FaroToCometExec(read, TRANSITIONS) : input;
  }

  private static boolean isNative(SparkPlan node) {
    return node instanceof CometPlan && node.supportsColumnar();
  }
}
