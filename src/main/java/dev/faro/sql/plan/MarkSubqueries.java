package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;

/**
 * Plans nothing, and marks the operators of subqueries. A subquery is planned alone and before its
 * query, which may reuse its exchanges. So no rewrite changes what those exchanges are given.
 */
public final class MarkSubqueries extends SparkStrategy {
  private static final TreeNodeTag<Boolean> IN_SUBQUERY = new TreeNodeTag<>("faro.inSubquery");

  public MarkSubqueries() {}

  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof ReturnAnswer) {
      Scala.list(plan.subqueriesAll()).forEach(MarkSubqueries::mark);
    }
    return Scala.seq(List.of());
  }

  public static boolean isMarked(SparkPlan node) {
    return node.logicalLink().exists(link -> link.getTagValue(IN_SUBQUERY).isDefined());
  }

  private static void mark(LogicalPlan node) {
    // These need no exchange, and a table or a view shares them with later queries.
    if (!(node instanceof Project || node instanceof Filter || node.children().isEmpty())) {
      node.setTagValue(IN_SUBQUERY, true);
    }
    Scala.list(node.children()).forEach(MarkSubqueries::mark);
  }
}
