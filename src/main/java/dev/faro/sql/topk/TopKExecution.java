package dev.faro.sql.topk;

import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.Sort;
import dev.faro.operator.topk.RankLimit;
import dev.faro.operator.topk.TopK;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.partialaggregate.SortBypass;
import dev.faro.sql.sort.GroupingSortExecution;
import dev.faro.sql.sort.SortPlans;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroTopKExec;
import org.apache.spark.sql.types.DataType;

/**
 * Executes Faro's replacement for a {@code WindowGroupLimitExec} and its sort, by creating for each
 * partition a sort that keeps only the best rows of each group.
 */
final class TopKExecution extends GroupingSortExecution {
  private static final long serialVersionUID = 1L;

  private final RankLimit limit;
  private final SortBypass bypass;

  TopKExecution(RankLimit limit, SortBypass bypass) {
    super("rows ranked as columns");
    this.limit = limit;
    this.bypass = bypass;
  }

  @Override
  protected Factory factory(SparkPlan node) {
    List<DataType> types = OperatorInputs.typesOf(node);
    List<SortKey> keys =
        SortPlans.keysOf(Scala.list(((FaroTopKExec) node).sortOrder()), Scala.list(node.output()));
    return (task, inputs) ->
        bypass.start(
            inputs.get(0),
            keys.subList(0, limit.groupKeys()),
            limit.limit(),
            rows -> new Sort(task, rows, types, keys, new TopK(types, keys, limit)));
  }
}
