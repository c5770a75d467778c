package dev.faro.sql.runtimefilter;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.PlanWalk;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkJobInfo;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.jspecify.annotations.Nullable;

/**
 * Detects that a query has ended without one of its stages. AQE drops a stage from its plan without
 * cancelling it, and cancelling a query's jobs does not reach a stage that has none yet. A thread's
 * execution id is only a hint: the thread may have inherited it, or may be building a cache that
 * outlives the query.
 */
final class QueryEndWatcher {
  private final SparkPlan exchange;
  private final long executionId;
  private final @Nullable String jobGroup;
  private @Nullable QueryExecution running;
  private boolean leftBehind;

  /** Must be called on the thread that submits the stage. */
  QueryEndWatcher(SparkPlan exchange) {
    this.exchange = exchange;
    String id = exchange.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    this.executionId = id == null ? -1 : Long.parseLong(id);
    this.jobGroup =
        exchange.sparkContext().getLocalProperty(SparkContext$.MODULE$.SPARK_JOB_GROUP_ID());
    this.running = SQLExecution.getQueryExecution(executionId);
  }

  /** True only if the query has ended, and the stage is known to be of no use without it. */
  boolean hasLeftStageBehind() {
    // Asking for the plan of a query that still runs could wait for its planning.
    if (running != null && SQLExecution.getQueryExecution(executionId) == null) {
      SparkPlan plan = running.executedPlan();
      running = null;
      leftBehind = isOwnStageOf(plan) || wasDroppedByCacheIn(plan);
    }
    return leftBehind;
  }

  /**
   * Whether the stage's job group has stopped with a failed or cancelled job. It is the only sign
   * of a cancellation for a cache's stage, or one with no execution id.
   */
  boolean hasGroupFailed() {
    SparkStatusTracker jobs = exchange.sparkContext().statusTracker();
    List<JobExecutionStatus> latestFirst =
        Arrays.stream(jobs.getJobIdsForGroup(jobGroup))
            .boxed()
            .sorted(Comparator.reverseOrder())
            .flatMap(id -> Scala.optional(jobs.getJobInfo(id)).stream())
            .map(SparkJobInfo::status)
            .toList();
    return !latestFirst.contains(JobExecutionStatus.RUNNING)
        && latestFirst.indexOf(JobExecutionStatus.FAILED) == 0;
  }

  /** AQE has dropped such a stage, or was interrupted and can never resume its plan. */
  private boolean isOwnStageOf(SparkPlan plan) {
    return PlanWalk.EVERYTHING
        .nodes(plan, node -> !(node instanceof InMemoryTableScanExec))
        .anyMatch(node -> node.id() == exchange.id() || hasMadeStage(node));
  }

  private boolean wasDroppedByCacheIn(SparkPlan plan) {
    List<SparkPlan> nodes = PlanWalk.EVERYTHING.nodes(plan).toList();
    return nodes.stream().anyMatch(this::hasMadeStage)
        && nodes.stream().noneMatch(node -> node.id() == exchange.id());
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
