package dev.faro.sql.aggregate;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.operator.aggregate.BufferMerge;
import dev.faro.operator.aggregate.RowLayout;
import dev.faro.operator.sort.SortKey;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.FaroExchanges;
import dev.faro.sql.plan.OperatorList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAndAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitOrAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitXorAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.faro.FaroAggregateExec;

/** Finds the aggregates that can merge an exchange's columns as they are. */
public final class ReplaceFinalAggregates {
  /** A group's first row is taken as its buffer, which is right for these functions. */
  private static final Set<Class<?>> FUNCTIONS =
      Set.of(
          Average.class,
          BitAndAgg.class,
          BitOrAgg.class,
          BitXorAgg.class,
          Count.class,
          Max.class,
          Min.class,
          Sum.class);

  private ReplaceFinalAggregates() {}

  public static SparkPlan replace(SparkPlan node, Setting.Source settings) {
    return node instanceof HashAggregateExec aggregate && fits(aggregate)
        ? FaroAggregateExec.like(
            aggregate,
            aggregate.child(),
            new AggregateExecution(Settings.MAX_GROUPS.from(settings)))
        : node;
  }

  private static boolean fits(HashAggregateExec aggregate) {
    return OperatorList.HASH_AGGREGATES.has(aggregate)
        && !(Boolean) SparkEnv.get().conf().get(package$.MODULE$.MEMORY_OFFHEAP_ENABLED())
        && FaroExchanges.readsExchange(aggregate.child())
        && aggregate.requiredChildDistributionExpressions().isDefined()
        && !aggregate.isStreaming()
        && aggregate.groupingExpressions().nonEmpty()
        && Scala.list(aggregate.groupingExpressions()).stream()
            .allMatch(Attribute.class::isInstance)
        && Scala.list(aggregate.aggregateExpressions()).stream()
            .allMatch(ReplaceFinalAggregates::merges)
        && readsKeysAndBuffers(BufferMerge.of(aggregate), Scala.list(aggregate.child().output()));
  }

  private static boolean merges(AggregateExpression function) {
    return (function.mode() instanceof Final$ || function.mode() instanceof PartialMerge$)
        && FUNCTIONS.contains(function.aggregateFunction().getClass());
  }

  /** Spark finds buffers by their position, since a copy may have given them other ids. */
  private static boolean readsKeysAndBuffers(BufferMerge merge, List<Attribute> columns) {
    return columns.size() == merge.inputs().size()
        && columns.size() <= RowLayout.MAX_FIELDS
        && columns.stream().map(Attribute::dataType).allMatch(SortKey::supports)
        && IntStream.range(0, merge.keys().size())
            .allMatch(i -> columns.get(i).exprId().equals(merge.keys().get(i).exprId()));
  }
}
