package dev.faro.sql.coalesce;

import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.Declines;
import dev.faro.sql.plan.MapSideRule;
import dev.faro.sql.plan.OperatorList;
import dev.faro.sql.plan.PlanWalk;
import dev.faro.sql.plan.Rewrite;
import dev.faro.sql.plan.Rules;
import dev.faro.sql.safety.BuiltInCode;
import dev.faro.sql.safety.ShuffledHashJoins;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.REBALANCE_PARTITIONS_BY_COL$;
import org.apache.spark.sql.execution.exchange.REBALANCE_PARTITIONS_BY_NONE$;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.faro.FaroExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/**
 * Inserts {@code FaroMergeMaps} below an exchange whose stage may scan many small input partitions.
 * At run time that node coalesces them into fewer map tasks, which write fewer and larger blocks.
 */
public final class CoalesceMapTasks extends MapSideRule {
  private static final int TASKS_PER_CORE = 2;

  /** The default of {@code spark.sql.files.maxPartitionBytes}. */
  private static final long USUAL_INPUT_BYTES = 128 << 20;

  public CoalesceMapTasks(SparkConf conf) {
    super(Rewrite.MERGE_MAPS, conf);
  }

  @Override
  protected Optional<Supplier<SparkPlan>> change(
      FaroExchangeExec exchange, Setting.Source settings) {
    SparkPlan input = exchange.child();
    List<SparkPlan> operators = operatorsOfTask(input);
    List<FileSourceScanExec> scans =
        operators.stream()
            .filter(FileSourceScanExec.class::isInstance)
            .map(FileSourceScanExec.class::cast)
            .toList();
    if (scans.isEmpty()) {
      return Optional.empty();
    }
    PartitionPacker packer = packer(input.sparkContext(), settings);
    FileCoalescer coalescer =
        new FileCoalescer(
            Settings.MERGE_MAPS.from(settings),
            packer,
            exchange.outputPartitioning().numPartitions());
    InputForecast forecast = new InputForecast(SQLConf.get(), packer.smallBytes(), coalescer);
    boolean accepted =
        scans.stream().anyMatch(forecast::mayCoalesceAfterAdding)
            && Declines.of(Rewrite.MERGE_MAPS, exchange)
                .unless(
                    () -> operators.stream().allMatch(OperatorList.TASK_INDEPENDENT::has),
                    "the stage has an operator that may need a task for each partition")
                // While that sort is filled, it spills for no other operator and for no scan.
                .unless(
                    () -> !exchange.decision().sortsBeforeRouting(),
                    "the sort before a round robin would keep the memory that later inputs need")
                .unless(
                    () -> scans.stream().allMatch(BuiltInCode::hasKnownFormat),
                    "the stage reads a file format that Faro does not know")
                .unless(
                    () ->
                        BuiltInCode.hasPlainExpressions(exchange)
                            && operators.stream()
                                .allMatch(
                                    node ->
                                        node instanceof FileSourceScanExec
                                            || BuiltInCode.hasPlainExpressions(node)),
                    "the stage has a user's function or a nondeterministic expression")
                .isAccepted();
    return accepted
        ? Optional.of(() -> Rules.withChild(exchange, new FaroMergeMapsExec(input, coalescer)))
        : Optional.empty();
  }

  /**
   * AQE can split a skewed partition only between map tasks. A shuffled hash join relies on small
   * splits because it cannot spill, and a rebalance exists to make them. A sort-merge join holds
   * the rows of one key of its right side on the heap, and AQE splits that side if it is inner.
   */
  @Override
  protected Map<SparkPlan, String> exchangesToLeaveAlone(SparkPlan query) {
    IdentityHashMap<SparkPlan, String> reasons = new IdentityHashMap<>();
    if (!SQLConf.get().adaptiveExecutionEnabled()) {
      return reasons;
    }
    for (SparkPlan node : PlanWalk.EVERYTHING.nodes(query).toList()) {
      if (ShuffledHashJoins.isOrMayBecomeOne(node)) {
        // Both sides count, since AQE may build the other one once it knows their sizes.
        for (SparkPlan side : Scala.list(node.children())) {
          reasons.put(belowSort(side), ShuffledHashJoins.REASON);
        }
      } else if (node instanceof SortMergeJoinExec join
          && join.joinType() instanceof InnerLike
          && (Boolean) SQLConf.get().getConf(SQLConf.SKEW_JOIN_ENABLED())) {
        reasons.put(
            belowSort(join.right()),
            "a sort-merge join needs small map outputs to split a key that it holds in memory");
      } else if (node instanceof ShuffleExchangeExec exchange
          && (exchange.shuffleOrigin() instanceof REBALANCE_PARTITIONS_BY_COL$
              || exchange.shuffleOrigin() instanceof REBALANCE_PARTITIONS_BY_NONE$)) {
        reasons.put(node, "a rebalance needs small map outputs to split skewed partitions");
      }
    }
    return reasons;
  }

  private static SparkPlan belowSort(SparkPlan side) {
    return side instanceof SortExec sort ? sort.child() : side;
  }

  /** The build side of a broadcast join runs in other tasks, as does the input of a shuffle. */
  private static List<SparkPlan> operatorsOfTask(SparkPlan stage) {
    return PlanWalk.CHILDREN
        .nodes(stage, node -> !(node instanceof Exchange))
        .filter(node -> !isBroadcast(node))
        .toList();
  }

  private static boolean isBroadcast(SparkPlan node) {
    return node instanceof BroadcastExchangeLike
        || node instanceof BroadcastQueryStageExec
        || (node instanceof ReusedExchangeExec reused && isBroadcast(reused.child()));
  }

  private static PartitionPacker packer(SparkContext spark, Setting.Source settings) {
    long maxBytes = Settings.MAX_GROUP_SIZE.from(settings);
    if (Utils.isDynamicAllocationEnabled(spark.conf())) {
      // Dynamic allocation adds executors only for pending tasks, so there must be enough tasks.
      maxBytes = Math.min(maxBytes, USUAL_INPUT_BYTES);
    }
    return new PartitionPacker(
        Settings.SMALL_INPUT_SIZE.from(settings),
        maxBytes,
        TASKS_PER_CORE * spark.defaultParallelism());
  }
}
