package dev.faro.sql.runtimefilter;

import dev.faro.sql.plan.PlanWalk;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.util.ThreadUtils;
import org.jspecify.annotations.Nullable;

/**
 * Detects that a query has ended without one of its stages. AQE drops a stage from its plan without
 * cancelling it, and cancelling a query's jobs does not reach a stage that has none yet. A thread's
 * execution id is only a hint: the thread may have inherited it, or may be building a cache that
 * outlives the query.
 */
final class QueryEndWatcher {
  private static final int NO_JOB = -1;

  private final SparkPlan exchange;
  private final long executionId;
  private final @Nullable String jobGroup;
  private final int earlierFailure;
  private @Nullable QueryExecution running;

  /** What is known of the stage once its query has ended. */
  private volatile BooleanSupplier leftBehind = () -> false;

  /** Must be called on the thread that submits the stage. */
  QueryEndWatcher(SparkPlan exchange) {
    this.exchange = exchange;
    String id = exchange.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    this.executionId = id == null ? -1 : Long.parseLong(id);
    this.jobGroup =
        exchange.sparkContext().getLocalProperty(SparkContext$.MODULE$.SPARK_JOB_GROUP_ID());
    this.running = SQLExecution.getQueryExecution(executionId);
    this.earlierFailure = lastJobIfFailed();
  }

  /** True only if the query has ended, and no plan can still receive the stage's result. */
  @SuppressWarnings("FutureReturnValueIgnored") // A plan that cannot be read proves nothing.
  boolean hasLeftStageBehind() {
    // Asking for the plan of a query that still runs could wait for its planning.
    QueryExecution query = running;
    if (query != null && SQLExecution.getQueryExecution(executionId) == null) {
      running = null;
      // A walk may wait for the lock of a node that is building a cache, and that cache for this
      // stage.
      ExecutorService thread = ThreadUtils.newDaemonSingleThreadExecutor("faro-ended-query");
      thread.submit(() -> leftBehind = judge(query.executedPlan()));
      thread.shutdown();
    }
    return leftBehind.getAsBoolean();
  }

  /**
   * Whether the stage's job group has stopped with a failed or cancelled job since the stage was
   * submitted. That is the only sign of a cancellation for a cache's stage, or one with no
   * execution id. It is no proof, since other queries may be in the same group.
   */
  boolean mayBeCancelled() {
    int failure = lastJobIfFailed();
    return failure != NO_JOB && failure != earlierFailure;
  }

  /** The id of the group's last job, if it has failed and no other job of the group runs. */
  private int lastJobIfFailed() {
    int last = NO_JOB;
    for (int id : exchange.sparkContext().statusTracker().getJobIdsForGroup(jobGroup)) {
      if (hasStatus(id, JobExecutionStatus.RUNNING)) {
        return NO_JOB;
      }
      last = Math.max(last, id);
    }
    return hasStatus(last, JobExecutionStatus.FAILED) ? last : NO_JOB;
  }

  private boolean hasStatus(int job, JobExecutionStatus status) {
    return exchange
        .sparkContext()
        .statusTracker()
        .getJobInfo(job)
        .exists(info -> info.status() == status);
  }

  /**
   * The query's own AQE has dropped the stage, or was interrupted and can never resume. A cache's
   * AQE may outlive the query, and until its plan is final it fails with any stage that it started.
   */
  private BooleanSupplier judge(SparkPlan plan) {
    boolean isOwnStage =
        PlanWalk.EVERYTHING
            .nodes(plan, node -> !(node instanceof InMemoryTableScanExec))
            .anyMatch(node -> node.id() == exchange.id() || hasMadeStage(node));
    if (isOwnStage) {
      return () -> true;
    }
    List<AdaptiveSparkPlanExec> caches =
        PlanWalk.EVERYTHING
            .nodes(plan)
            .filter(this::hasMadeStage)
            .map(AdaptiveSparkPlanExec.class::cast)
            .toList();
    return () -> !caches.isEmpty() && caches.stream().allMatch(AdaptiveSparkPlanExec::isFinalPlan);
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
