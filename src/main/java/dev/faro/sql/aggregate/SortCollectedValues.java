package dev.faro.sql.aggregate;

import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.sort.ReplaceSorts;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;

/**
 * Groups the values that {@link ShuffleCollectedValues} has shuffled with {@code FaroSort}, once
 * their stage has been written. Unlike Spark's sorter, it keeps the values of a key in their order.
 */
public final class SortCollectedValues {
  private SortCollectedValues() {}

  public static SparkPlan replace(SparkPlan node) {
    if (!(node instanceof ObjectHashAggregateExec aggregate
        && node.getTagValue(CollectedValues.GROUPS_ONCE).isDefined()
        && Declines.of(Rewrite.SORT, node)
            .ifPresent(() -> OperatorInputs.whyNoOperatorAbove(aggregate.child()))
            .isAccepted())) {
      return node;
    }
    List<SortOrder> order =
        Scala.list(aggregate.groupingExpressions()).stream()
            .map(
                key ->
                    new SortOrder(
                        (Expression) key,
                        Ascending$.MODULE$,
                        NullsFirst$.MODULE$,
                        Scala.seq(List.of())))
            .toList();
    return new SortAggregateExec(
        aggregate.requiredChildDistributionExpressions(),
        /* isStreaming= */ false,
        aggregate.numShufflePartitions(),
        aggregate.groupingExpressions(),
        aggregate.aggregateExpressions(),
        aggregate.aggregateAttributes(),
        0,
        aggregate.resultExpressions(),
        ReplaceSorts.sortedToCollect(aggregate.child(), order));
  }
}
