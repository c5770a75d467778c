package dev.faro.sql.sort;

import dev.faro.column.ColumnTypes;
import dev.faro.operator.sort.SortKey;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.FaroExchanges;
import dev.faro.sql.plan.OperatorList;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroSortExec;

/** Finds the sorts that can take an exchange's columns as they are. */
public final class ReplaceSorts {
  private ReplaceSorts() {}

  public static SparkPlan replace(SparkPlan node) {
    return node instanceof SortExec sort && fits(sort)
        ? new FaroSortExec(
            sort.sortOrder(),
            sort.global(),
            sort.child(),
            sort.testSpillFrequency(),
            new SortExecution())
        : node;
  }

  private static boolean fits(SortExec sort) {
    return OperatorList.SORTS.has(sort)
        && !(Boolean) SparkEnv.get().conf().get(package$.MODULE$.MEMORY_OFFHEAP_ENABLED())
        && FaroExchanges.readsExchange(sort.child())
        && Scala.list(sort.output()).stream()
            .allMatch(column -> ColumnTypes.isFlat(column.dataType()))
        && Scala.list(sort.sortOrder()).stream()
            .allMatch(key -> key.child() instanceof Attribute && SortKey.supports(key.dataType()));
  }
}
