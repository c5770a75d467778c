package dev.faro.sql.topk;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.faro.FaroTopKExec;
import org.apache.spark.sql.types.DataTypes;

/**
 * Replaces the window above a {@code FaroTopK} that keeps only rank 1 by that constant, and drops
 * the filter on it. Spark's window would copy every row into a buffer to count to one.
 */
public final class FoldRanks {
  private FoldRanks() {}

  public static SparkPlan replace(SparkPlan node) {
    if (node.getClass() == WindowExec.class
        && node instanceof WindowExec window
        && window.child() instanceof FaroTopKExec topK
        && givesOnlyOnes(window, topK)) {
      List<NamedExpression> columns = new ArrayList<>(Scala.list(topK.output()));
      for (NamedExpression rank : Scala.list(window.windowExpression())) {
        Expression one = new Literal(1, DataTypes.IntegerType);
        columns.add(((Alias) rank).withNewChildInternal(one));
      }
      return new ProjectExec(Scala.seq(columns), topK);
    }
    return node.getClass() == FilterExec.class
            && node instanceof FilterExec filter
            && filter.child() instanceof ProjectExec project
            && project.child() instanceof FaroTopKExec
            && isAlwaysTrue(filter.condition(), project)
        ? project
        : node;
  }

  private static boolean givesOnlyOnes(WindowExec window, FaroTopKExec topK) {
    return topK.limit() == 1
        && areEqual(Scala.list(window.partitionSpec()), Scala.list(topK.partitionSpec()))
        && areEqual(Scala.list(window.orderSpec()), Scala.list(topK.orderSpec()))
        && Scala.list(window.windowExpression()).stream()
            .allMatch(
                column ->
                    column instanceof Alias alias
                        && alias.child() instanceof WindowExpression call
                        && isOne(call.windowFunction().getClass(), topK));
  }

  /** The rows that a top-k keeps for a rank all tie, but they have different row numbers. */
  private static boolean isOne(Class<?> function, FaroTopKExec topK) {
    return function == Rank.class
        || function == DenseRank.class
        || (function == RowNumber.class && topK.rankLikeFunction().getClass() == function);
  }

  private static boolean areEqual(
      List<? extends Expression> some, List<? extends Expression> others) {
    return some.size() == others.size()
        && IntStream.range(0, some.size()).allMatch(i -> some.get(i).semanticEquals(others.get(i)));
  }

  private static boolean isAlwaysTrue(Expression condition, ProjectExec project) {
    Expression folded = condition.mapChildren(part -> valueOf(part, project));
    return folded instanceof BinaryComparison
        && folded.children().forall(Literal.class::isInstance)
        && Boolean.TRUE.equals(folded.eval(InternalRow.empty()));
  }

  private static Expression valueOf(Expression part, ProjectExec project) {
    for (NamedExpression column : Scala.list(project.projectList())) {
      if (column instanceof Alias alias && alias.toAttribute().semanticEquals(part)) {
        return alias.child();
      }
    }
    return part;
  }
}
