package dev.faro.comet;

import dev.faro.shim.Scala;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroExchangeExec;

/**
 * Comet gives the nodes below its operators their logical plan. AQE would then take an exchange for
 * the whole join above it, and never plan that join again.
 */
final class RemoveInheritedLogicalLinks extends Rule<SparkPlan> {
  private static final TreeNodeTag<Boolean> UNLINKED = new TreeNodeTag<>("faro.unlinked");

  /** Before Comet's rule, as this is after it. */
  static void note(SparkPlan node) {
    if (node instanceof FaroExchangeExec && node.logicalLink().isEmpty()) {
      node.setTagValue(UNLINKED, true);
    }
    Scala.list(node.children()).forEach(RemoveInheritedLogicalLinks::note);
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
