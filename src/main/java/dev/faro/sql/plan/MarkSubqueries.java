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
 * A planner strategy that plans nothing, and only tags the logical operators of subqueries. Spark
 * plans a subquery by itself, before the main query that may reuse its exchanges. A rule cannot see
 * what that query needs of them, so it does not change the input of a subquery's exchange.
 */
public final class MarkSubqueries extends SparkStrategy {
  /** The reason that a rule gives for declining a node of a subquery. */
  public static final String REASON =
      "it is in a subquery, whose exchanges the main query may reuse";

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
    // These operators need no exchange, and a table or a view shares them with later queries.
    if (!(node instanceof Project || node instanceof Filter || node.children().isEmpty())) {
      node.setTagValue(IN_SUBQUERY, true);
    }
    Scala.list(node.children()).forEach(MarkSubqueries::mark);
  }
}
