package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/**
 * Visits the nodes of a physical plan. Spark hides part of a plan behind leaves, such as query
 * stages and cached tables, and each constant says how far a walk goes past them.
 */
public enum PlanWalk {
  /** Follows children only, as Spark's own tree methods do. Under AQE it ends at query stages. */
  CHILDREN,
  /** Also enters query stages and reused exchanges, and so reaches the query's own scans. */
  STAGES,
  /** Also enters subqueries, nested adaptive plans and the plans of cached tables. */
  EVERYTHING;

  /** Returns the root and the nodes below it, parents first, and each instance once. */
  public Stream<SparkPlan> nodes(SparkPlan root) {
    return nodes(root, node -> true);
  }

  /** Like {@link #nodes(SparkPlan)}, but visits nothing below a node that fails the test. */
  public Stream<SparkPlan> nodes(SparkPlan root, Predicate<SparkPlan> descendInto) {
    List<SparkPlan> visited = new ArrayList<>();
    visit(root, descendInto, Collections.newSetFromMap(new IdentityHashMap<>()), visited);
    return visited.stream();
  }

  /** Whether the node is a leaf that stands for another plan, which {@link #EVERYTHING} enters. */
  public static boolean standsForPlan(SparkPlan node) {
    return node instanceof ReusedExchangeExec || nestedPlanOf(node).isPresent();
  }

  /** Returns the nodes that this walk visits directly below the given one. */
  List<SparkPlan> inputsOf(SparkPlan node) {
    List<SparkPlan> inputs = Scala.list(node.children());
    if (this == CHILDREN) {
      return inputs;
    } else if (node instanceof ExchangeQueryStageExec stage) {
      inputs.add(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      inputs.add(reused.child());
    } else if (this == EVERYTHING) {
      inputs.addAll(Scala.list(node.subqueries()));
      nestedPlanOf(node).ifPresent(inputs::add);
    }
    return inputs;
  }

  private static Optional<SparkPlan> nestedPlanOf(SparkPlan node) {
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return Optional.of(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      return Optional.of(stage.plan());
    } else if (node instanceof ReusedSubqueryExec reused) {
      return Optional.of(reused.child());
    }
    return node instanceof InMemoryTableScanExec cache
        ? Optional.of(cache.relation().cachedPlan())
        : Optional.empty();
  }

  private void visit(
      SparkPlan node,
      Predicate<SparkPlan> descendInto,
      Set<SparkPlan> seen,
      List<SparkPlan> visited) {
    if (seen.add(node)) {
      visited.add(node);
      if (descendInto.test(node)) {
        inputsOf(node).forEach(input -> visit(input, descendInto, seen, visited));
      }
    }
  }
}
