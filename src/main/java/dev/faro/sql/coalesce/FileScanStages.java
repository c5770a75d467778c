package dev.faro.sql.coalesce;

import dev.faro.shim.Scala;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.safety.BuiltInCode;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;

/**
 * Recognizes a stage that only reads files and applies Spark's own deterministic operators. Any
 * other may depend on its task, through a state store, a barrier or the task's partition id.
 */
final class FileScanStages {
  private FileScanStages() {}

  /** The stage's scans, or none unless all of it is plain. */
  static List<FileSourceScanExec> of(SparkPlan stage) {
    List<FileSourceScanExec> scans = new ArrayList<>();
    return collect(stage, scans) ? scans : List.of();
  }

  private static boolean collect(SparkPlan node, List<FileSourceScanExec> scans) {
    if (!OperatorList.TASK_INDEPENDENT.has(node)) {
      return false;
    } else if (node instanceof FileSourceScanExec scan) {
      scans.add(scan);
      return BuiltInCode.hasKnownFormat(scan);
    }
    return BuiltInCode.hasPlainExpressions(node)
        && inSameTask(node).stream().allMatch(child -> collect(child, scans));
  }

  private static List<SparkPlan> inSameTask(SparkPlan node) {
    List<SparkPlan> children = Scala.list(node.children());
    if (node instanceof BroadcastHashJoinExec join) {
      return streamed(children, join.buildSide());
    } else if (node instanceof BroadcastNestedLoopJoinExec join) {
      return streamed(children, join.buildSide());
    }
    return children;
  }

  private static List<SparkPlan> streamed(List<SparkPlan> sides, BuildSide built) {
    return List.of(sides.get(built instanceof BuildLeft$ ? 1 : 0));
  }
}
