package dev.faro.sql.project;

import dev.faro.operator.Operator;
import dev.faro.operator.ProjectedTables;
import dev.faro.shim.Scala;
import dev.faro.shim.sql.Columns;
import dev.faro.sql.operator.OperatorExecution;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.faro.PlanSettings;

/** Executes Faro's replacement for a {@code ProjectExec}. */
final class ProjectExecution extends OperatorExecution {
  private static final long serialVersionUID = 1L;
  private static final String ROWS = "numOutputRows";

  @Override
  protected Map<String, SQLMetric> newOwnMetrics(SparkContext spark) {
    return Map.of(ROWS, SQLMetrics.createMetric(spark, "rows projected as columns"));
  }

  @Override
  protected void report(Operator.Stats stats, Function<String, SQLMetric> metrics) {
    metrics.apply(ROWS).add(stats.outputRows());
  }

  @Override
  protected Factory factory(SparkPlan node) {
    List<Attribute> input = Scala.list(node.children().head().output());
    List<Expression> fields = Columns.bindAll(valuesOf((ProjectExec) node), input);
    int inputColumns = input.size();
    PlanSettings settings = new PlanSettings(node.conf());
    return (task, inputs) ->
        settings.build(() -> new ProjectedTables(inputs.get(0), inputColumns, fields));
  }

  @Override
  protected boolean holdsRows() {
    return false;
  }

  /** The projection's expressions, without their names. */
  static List<Expression> valuesOf(ProjectExec project) {
    return Scala.list(project.projectList()).stream()
        .map(column -> column instanceof Alias alias ? alias.child() : (Expression) column)
        .toList();
  }
}
