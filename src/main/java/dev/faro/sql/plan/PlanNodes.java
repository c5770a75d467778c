package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/** Finds the nodes of a plan, with those that its subqueries, stages and caches hold. */
public final class PlanNodes {
  private PlanNodes() {}

  /** The set compares nodes by identity. */
  public static Set<SparkPlan> reachableFrom(SparkPlan root) {
    Set<SparkPlan> nodes = Collections.newSetFromMap(new IdentityHashMap<>());
    add(root, nodes);
    return nodes;
  }

  private static void add(SparkPlan node, Set<SparkPlan> nodes) {
    if (!nodes.add(node)) {
      return;
    }
    List<SparkPlan> below = Scala.list(node.children());
    below.addAll(Scala.list(node.subqueries()));
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      below.add(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      below.add(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      below.add(reused.child());
    } else if (node instanceof ReusedSubqueryExec reused) {
      below.add(reused.child());
    } else if (node instanceof InMemoryTableScanExec cache) {
      below.add(cache.relation().cachedPlan());
    }
    below.forEach(child -> add(child, nodes));
  }
}
