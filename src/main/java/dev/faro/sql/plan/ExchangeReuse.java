package dev.faro.sql.plan;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Finds the exchanges of a query that Spark will run only once, because it reuses their shuffle.
 */
public final class ExchangeReuse {
  private final Map<SparkPlan, List<PlanPosition>> byCanonicalPlan = new HashMap<>();
  private final Map<SparkPlan, Integer> countsByKey = new HashMap<>();

  public ExchangeReuse(PlanPosition root) {
    // Without reuse, equal plans may give different rows, as two reads of a changing folder do.
    if (SQLConf.get().exchangeReuseEnabled()) {
      addWithSubqueries(root);
    }
  }

  /** Returns the exchange and every other that is certain to share its shuffle. */
  public List<PlanPosition> sharersOf(PlanPosition exchange) {
    return byCanonicalPlan.getOrDefault(exchange.node.canonicalized(), List.of(exchange));
  }

  /** Returns how many exchanges may come to share this one's shuffle, itself included. */
  public int maxSharersOf(PlanPosition exchange) {
    return countsByKey.getOrDefault(keyOf(exchange.node), 1);
  }

  /**
   * Returns a form that is equal for all exchanges that may come to share a shuffle. It leaves out
   * dynamic partition pruning, since Spark later drops a pruning filter that has no broadcast to
   * use.
   */
  static SparkPlan keyOf(SparkPlan exchange) {
    Expression unused = new DynamicPruningExpression(Literal.TrueLiteral());
    return exchange
        .transformAllExpressions(
            Scala.total(part -> part instanceof DynamicPruningExpression ? unused : part))
        .canonicalized();
  }

  private void addWithSubqueries(PlanPosition root) {
    for (PlanPosition position : root.subtree()) {
      add(position);
      if (position.node instanceof AdaptiveSparkPlanExec adaptive) {
        addWithSubqueries(new PlanPosition(adaptive.initialPlan()));
      }
      Scala.list(position.node.subqueries())
          .forEach(plan -> addWithSubqueries(new PlanPosition(plan)));
    }
  }

  private void add(PlanPosition position) {
    SparkPlan node = position.node;
    if (!position.inQueryStage
        && (node instanceof Exchange || node instanceof ExchangeQueryStageExec)) {
      byCanonicalPlan
          .computeIfAbsent(node.canonicalized(), first -> new ArrayList<>())
          .add(position);
      countsByKey.merge(keyOf(node), 1, Integer::sum);
    }
  }
}
