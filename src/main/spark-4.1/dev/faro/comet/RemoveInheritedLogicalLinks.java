package dev.faro.comet;

import dev.faro.shim.Scala;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * A rule that removes the logical links that Comet's rule adds to Faro's exchanges.
 *
 * <p>Comet gives the nodes below each of its operators that operator's logical plan. AQE would then
 * mistake an exchange for the whole join above it, and never plan that join again.
 */
final class RemoveInheritedLogicalLinks extends Rule<SparkPlan> {
  private static final TreeNodeTag<Boolean> UNLINKED = new TreeNodeTag<>("faro.unlinked");

  /**
   * Tags the exchanges that have no logical link. This must run before Comet's rule, and {@link
   * #apply} after it.
   */
  static void markUnlinked(SparkPlan node) {
    if (node instanceof FaroExchangeExec && node.logicalLink().isEmpty()) {
      node.setTagValue(UNLINKED, true);
    }
    Scala.list(node.children()).forEach(RemoveInheritedLogicalLinks::markUnlinked);
  }

  @Override
  public SparkPlan apply(SparkPlan node) {
    if (node.getTagValue(UNLINKED).isDefined()) {
      node.unsetTagValue(SparkPlan.LOGICAL_PLAN_INHERITED_TAG());
    }
    Scala.list(node.children()).forEach(this::apply);
    return node;
  }
}
