package dev.faro.sql.runtimefilter;

import dev.faro.sql.plan.PlanWalk;
import java.util.List;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.jspecify.annotations.Nullable;

/**
 * Detects that a query has ended without one of its stages, because AQE drops a stage from its plan
 * without cancelling it. A thread's execution id is only a hint: the thread may have inherited it,
 * or may be building a cache that outlives the query.
 */
final class QueryEndWatcher {
  private final SparkPlan exchange;
  private final long executionId;
  private @Nullable QueryExecution running;
  private boolean dropped;

  /** Must be called on the thread that submits the stage. */
  QueryEndWatcher(SparkPlan exchange) {
    this.exchange = exchange;
    String id = exchange.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    this.executionId = id == null ? -1 : Long.parseLong(id);
    this.running = SQLExecution.getQueryExecution(executionId);
  }

  /** True only if the stage is known to be the query's own, and its last plan has no use for it. */
  boolean hasDroppedStage() {
    // Asking for the plan of a query that still runs could wait for its planning.
    if (running != null && SQLExecution.getQueryExecution(executionId) == null) {
      List<SparkPlan> nodes = PlanWalk.EVERYTHING.nodes(running.executedPlan()).toList();
      running = null;
      dropped =
          nodes.stream().anyMatch(this::hasMadeStage)
              && nodes.stream().noneMatch(node -> node.id() == exchange.id());
    }
    return dropped;
  }

  private boolean hasMadeStage(SparkPlan node) {
    return node instanceof AdaptiveSparkPlanExec adaptive
        && adaptive
            .context()
            .stageCache()
            .values()
            .exists(stage -> stage.plan().id() == exchange.id());
  }
}
