package dev.faro.sql.join;

import dev.faro.operator.join.JoinSpec.Kind;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.faro.FaroSortMergeJoinExec;
import org.apache.spark.sql.types.DataType;

/**
 * Replaces a sort-merge join by {@code FaroSortMergeJoin} where both of its sides give Faro's
 * columnar batches. AQE has split skewed partitions by then, and the new node reads the same ones.
 */
public final class ReplaceSortMergeJoins {
  private static final Map<Class<?>, Kind> KINDS =
      Map.of(
          Inner$.class, Kind.INNER,
          Cross$.class, Kind.INNER,
          LeftOuter$.class, Kind.LEFT_OUTER,
          RightOuter$.class, Kind.RIGHT_OUTER,
          FullOuter$.class, Kind.FULL_OUTER,
          LeftSemi$.class, Kind.LEFT_SEMI,
          LeftAnti$.class, Kind.LEFT_ANTI,
          ExistenceJoin.class, Kind.EXISTENCE);

  private ReplaceSortMergeJoins() {}

  public static SparkPlan replace(SortMergeJoinExec join) {
    return fits(join)
        ? new FaroSortMergeJoinExec(
            join.leftKeys(),
            join.rightKeys(),
            join.joinType(),
            join.condition(),
            join.left(),
            join.right(),
            join.isSkewJoin(),
            new JoinExecution(Objects.requireNonNull(KINDS.get(join.joinType().getClass()))))
        : join;
  }

  private static boolean fits(SortMergeJoinExec join) {
    List<Expression> left = Scala.list(join.leftKeys());
    List<Expression> right = Scala.list(join.rightKeys());
    return Declines.of(Rewrite.JOIN, join)
        .unless(
            () -> join.children().forall(OperatorInputs::endsInOperator),
            "a side is rows that Spark computes or sorts, and not columns")
        .unless(
            () -> KINDS.containsKey(join.joinType().getClass()),
            "Faro does not know the type of the join")
        .unless(() -> join.condition().isEmpty(), "the join has a condition beside its equal keys")
        .unless(
            () ->
                Stream.concat(left.stream(), right.stream()).allMatch(Attribute.class::isInstance),
            "a key is computed")
        .unless(
            () ->
                typesOf(left).equals(typesOf(right))
                    && typesOf(left).stream().allMatch(KeyEncoder::supports),
            "a key is nested, has a collation, or has another unsupported type")
        .isAccepted();
  }

  private static List<DataType> typesOf(List<Expression> keys) {
    return keys.stream().map(Expression::dataType).toList();
  }
}
