package dev.faro.sql.rule;

import dev.faro.aggregate.GroupMerge;
import dev.faro.aggregate.WordLayout;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sort.SortKey;
import dev.faro.sql.SessionSettings;
import dev.faro.sql.exec.MergedRead;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.faro.FaroAggregateExec;
import org.apache.spark.sql.internal.SQLConf;

/** Finds the aggregates that can merge an exchange's columns as they are. */
final class ColumnAggregates {
  private ColumnAggregates() {}

  static SparkPlan replace(SparkPlan node, SparkConf conf) {
    if (!(node instanceof HashAggregateExec aggregate) || !fits(aggregate)) {
      return node;
    }
    Setting.Source settings = SessionSettings.of(SQLConf.get(), conf);
    return Settings.COLUMN_AGGREGATE.from(settings)
        ? FaroAggregateExec.like(
            aggregate, aggregate.child(), new MergedRead(Settings.MAX_GROUPS.from(settings)))
        : node;
  }

  private static boolean fits(HashAggregateExec aggregate) {
    return aggregate.getClass() == HashAggregateExec.class
        && FitConsumers.readsExchange(aggregate.child())
        && aggregate.requiredChildDistributionExpressions().isDefined()
        && !aggregate.isStreaming()
        && aggregate.groupingExpressions().nonEmpty()
        && Scala.list(aggregate.groupingExpressions()).stream()
            .allMatch(Attribute.class::isInstance)
        && Scala.list(aggregate.aggregateExpressions()).stream().allMatch(ColumnAggregates::merges)
        && readsKeysAndBuffers(GroupMerge.of(aggregate), Scala.list(aggregate.child().output()));
  }

  /** A group's first row is taken as its buffer, which is right for these functions. */
  private static boolean merges(AggregateExpression function) {
    return (function.mode() instanceof Final$ || function.mode() instanceof PartialMerge$)
        && PartialAggregates.ORDER_FREE.contains(function.aggregateFunction().getClass());
  }

  /** Spark finds buffers by their position, since a copy may have given them other ids. */
  private static boolean readsKeysAndBuffers(GroupMerge merge, List<Attribute> columns) {
    return columns.size() == merge.inputs().size()
        && columns.size() <= WordLayout.MAX_FIELDS
        && columns.stream().map(Attribute::dataType).allMatch(SortKey::supports)
        && IntStream.range(0, merge.keys().size())
            .allMatch(i -> columns.get(i).exprId().equals(merge.keys().get(i).exprId()));
  }
}
