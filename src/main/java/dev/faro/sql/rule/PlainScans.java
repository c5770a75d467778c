package dev.faro.sql.rule;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedGenerator;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.NewInstance;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.execution.ExecSubqueryExpression;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.types.ObjectType;

/**
 * Recognizes a stage that only reads files and applies Spark's own deterministic operators. Any
 * other may depend on its task, through a state store, a barrier or the task's partition id.
 */
final class PlainScans {
  /** No limit: it would leave each input open, with its buffers, until the task ends. */
  private static final Set<Class<?>> PLAIN_OPERATORS =
      Set.of(
          BroadcastHashJoinExec.class,
          BroadcastNestedLoopJoinExec.class,
          ExpandExec.class,
          FilterExec.class,
          GenerateExec.class,
          HashAggregateExec.class,
          ObjectHashAggregateExec.class,
          ProjectExec.class,
          SortAggregateExec.class,
          SortExec.class,
          UnionExec.class);

  private PlainScans() {}

  /** The stage's scans, or none unless all of it is plain. */
  static List<FileSourceScanExec> of(SparkPlan stage) {
    List<FileSourceScanExec> scans = new ArrayList<>();
    return collect(stage, scans) ? scans : List.of();
  }

  private static boolean collect(SparkPlan node, List<FileSourceScanExec> scans) {
    if (node instanceof FileSourceScanExec scan) {
      scans.add(scan);
      return isSparks(scan.relation().fileFormat().getClass());
    }
    return PLAIN_OPERATORS.contains(node.getClass())
        && Scala.list(node.expressions()).stream().allMatch(PlainScans::isPlain)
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

  /** Whether it is deterministic, and runs only Spark's code. */
  static boolean isPlain(Expression expression) {
    return expression.deterministic()
        && !runsUserCode(expression)
        && Scala.list(expression.children()).stream().allMatch(PlainScans::isPlain);
  }

  private static boolean runsUserCode(Expression expression) {
    // Spark calls some of its own functions, and those of catalogs, through these three.
    if (expression instanceof StaticInvoke call) {
      return !isSparks(call.staticObject());
    } else if (expression instanceof Invoke call) {
      return call.targetObject().dataType() instanceof ObjectType target && !isSparks(target.cls());
    } else if (expression instanceof NewInstance call) {
      return !isSparks(call.cls());
    }
    boolean builtIn =
        expression.getClass().getName().startsWith("org.apache.spark.sql.catalyst.")
            || expression instanceof ExecSubqueryExpression;
    return !builtIn
        || expression instanceof UserDefinedExpression
        || expression instanceof UserDefinedGenerator;
  }

  private static boolean isSparks(Class<?> type) {
    return type.getName().startsWith("org.apache.spark.");
  }
}
