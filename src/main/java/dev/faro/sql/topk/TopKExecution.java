package dev.faro.sql.topk;

import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.Sort;
import dev.faro.operator.topk.RankLimit;
import dev.faro.operator.topk.TopK;
import dev.faro.shim.Scala;
import dev.faro.sql.operator.OperatorInputs;
import dev.faro.sql.partialaggregate.SortBypass;
import dev.faro.sql.sort.ReducingSortExecution;
import dev.faro.sql.sort.SortPlans;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.faro.FaroTopKExec;
import org.apache.spark.sql.types.DataType;

/** Runs the sort and the {@link TopK} of a {@link FaroTopKExec}. */
final class TopKExecution extends ReducingSortExecution {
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
    return (task, input) ->
        bypass.start(
            input,
            keys.subList(0, limit.groupKeys()),
            limit.limit(),
            rows -> new Sort(task, rows, types, keys, new TopK(types, keys, limit)));
  }
}
