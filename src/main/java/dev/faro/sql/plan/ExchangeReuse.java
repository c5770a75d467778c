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

/** Knows which of a plan's exchanges Spark would run once for several consumers. */
public final class ExchangeReuse {
  private final Map<SparkPlan, List<PlanPosition>> byRows = new HashMap<>();
  private final Map<SparkPlan, Integer> countsWithoutPruning = new HashMap<>();

  public ExchangeReuse(PlanPosition root) {
    // Equal plans may still give different rows, as two reads of a folder that has changed do.
    if (!SQLConf.get().exchangeReuseEnabled()) {
      return;
    }
    addWithSubqueries(root);
  }

  /** The exchange, and those that will read the same shuffle. */
  public List<PlanPosition> of(PlanPosition exchange) {
    return byRows.getOrDefault(exchange.node.canonicalized(), List.of(exchange));
  }

  /**
   * How many exchanges may come to read this one's shuffle, itself included. Spark drops a dynamic
   * pruning filter that has no broadcast to use, which can make two exchanges equal later.
   */
  public int mostReaders(PlanPosition exchange) {
    return countsWithoutPruning.getOrDefault(withoutPruning(exchange.node), 1);
  }

  /** A form that is equal for all exchanges that may come to share a shuffle. */
  public static SparkPlan withoutPruning(SparkPlan exchange) {
    Expression unused = new DynamicPruningExpression(Literal.TrueLiteral());
    return exchange
        .transformAllExpressions(
            Scala.total(part -> part instanceof DynamicPruningExpression ? unused : part))
        .canonicalized();
  }

  private void addWithSubqueries(PlanPosition root) {
    for (PlanPosition site : root.all()) {
      add(site);
      if (site.node instanceof AdaptiveSparkPlanExec adaptive) {
        addWithSubqueries(new PlanPosition(adaptive.initialPlan()));
      }
      Scala.list(site.node.subqueries()).forEach(plan -> addWithSubqueries(new PlanPosition(plan)));
    }
  }

  private void add(PlanPosition site) {
    if (!site.staged
        && (site.node instanceof Exchange || site.node instanceof ExchangeQueryStageExec)) {
      byRows.computeIfAbsent(site.node.canonicalized(), rows -> new ArrayList<>()).add(site);
      countsWithoutPruning.merge(withoutPruning(site.node), 1, Integer::sum);
    }
  }
}
