package dev.faro.sql.project;

import dev.faro.column.ColumnTypes;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.safety.BuiltInCode;
import dev.faro.sql.safety.ExpressionErrors;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroProjectExec;
import org.apache.spark.sql.types.DecimalType;

/**
 * Replaces a projection of one of Faro's operators by {@code FaroProject}, so that the next
 * operator or exchange reads columns too, and a wide row is built only once.
 */
public final class ReplaceProjections {
  /**
   * A computed value becomes a column and then a row again, which costs as much as a few copies.
   */
  private static final int MIN_COLUMNS_PER_COMPUTED = 3;

  /** Tasks generate this code, and a stack that overflows there ends the executor. */
  private static final int MAX_DEPTH = 64;

  private ReplaceProjections() {}

  public static SparkPlan replace(ProjectExec project) {
    if (!OperatorInputs.endsInOperator(project.child())) {
      return project;
    }
    List<Expression> computed = computedBy(project);
    return requirePlain(project)
            // Generated code computes a column only for the rows of which a consumer reads it.
            .unless(() -> !ExpressionErrors.arePossibleIn(computed), "a computed column could fail")
            // Spark's next expression can tell a decimal that has been through a row.
            .unless(
                () -> computed.stream().noneMatch(ReplaceProjections::makesDecimal),
                "a decimal is computed")
            .isAccepted()
        ? like(project)
        : project;
  }

  /** Does the same for the input of a sort, which reads every column of every row in any case. */
  public static SparkPlan belowSort(SparkPlan node) {
    return node instanceof ProjectExec project
            && node.getClass() == ProjectExec.class
            && OperatorInputs.givesTables(project.child())
            && requirePlain(project).isAccepted()
        ? like(project)
        : node;
  }

  private static Declines requirePlain(ProjectExec project) {
    List<Expression> computed = computedBy(project);
    return Declines.of(Rewrite.PROJECT, project)
        .ifPresent(() -> OperatorInputs.whyNoOperatorAbove(project.child()))
        .unless(
            () -> BuiltInCode.hasPlainExpressions(project),
            "it has a user's function or a nondeterministic expression")
        .unless(
            () -> computed.stream().allMatch(value -> isWithin(MAX_DEPTH, value)),
            "an expression nests over " + MAX_DEPTH + " levels")
        .unless(
            () -> computed.stream().allMatch(value -> ColumnTypes.isFlat(value.dataType())),
            "a computed column is nested or an interval")
        .unless(
            () ->
                MIN_COLUMNS_PER_COMPUTED * computed.size() <= ColumnTypes.leaves(project.schema()),
            "it computes over a third of its columns");
  }

  private static boolean isWithin(int depth, Expression value) {
    return depth > 0 && value.children().forall(child -> isWithin(depth - 1, child));
  }

  private static boolean makesDecimal(Expression value) {
    return value.dataType() instanceof DecimalType
        && !(value instanceof Coalesce && value.children().forall(Attribute.class::isInstance));
  }

  private static List<Expression> computedBy(ProjectExec project) {
    return ProjectExecution.valuesOf(project).stream()
        .filter(value -> !(value instanceof Attribute))
        .toList();
  }

  private static SparkPlan like(ProjectExec project) {
    SparkPlan node =
        new FaroProjectExec(project.projectList(), project.child(), new ProjectExecution());
    node.copyTagsFrom(project);
    return node;
  }
}
