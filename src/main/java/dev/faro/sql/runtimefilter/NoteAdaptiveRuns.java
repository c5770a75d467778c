package dev.faro.sql.runtimefilter;

import dev.faro.sql.plan.PlanWalk;
import java.util.List;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Tells the runtime filters of a new query stage which of AQE's plans waits for it, and changes no
 * node. It is a rule because AQE runs rules on its own thread, but may submit stages on others.
 */
public final class NoteAdaptiveRuns extends Rule<SparkPlan> {
  public NoteAdaptiveRuns() {}

  @Override
  public SparkPlan apply(SparkPlan stage) {
    List<RuntimeFilter> filters =
        FilteredStages.ofKind(PlanWalk.CHILDREN.nodes(stage), RuntimeFilter.class);
    if (!filters.isEmpty()) {
      AdaptiveRun.ofThisThread()
          .ifPresentOrElse(
              run -> filters.forEach(filter -> filter.setRun(run)),
              () -> filters.forEach(filter -> filter.release(NoFilterReason.END_UNSEEN)));
    }
    return stage;
  }
}
