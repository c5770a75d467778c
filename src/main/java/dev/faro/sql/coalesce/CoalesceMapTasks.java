package dev.faro.sql.coalesce;

import dev.faro.config.MergeMode;
import dev.faro.config.Setting;
import dev.faro.config.Settings;
import dev.faro.shim.Scala;
import dev.faro.sql.plan.ExchangeReuse;
import dev.faro.sql.plan.PlanNodes;
import dev.faro.sql.plan.Rules;
import dev.faro.sql.safety.BuiltInCode;
import dev.faro.sql.safety.ShuffledHashJoins;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.exchange.REBALANCE_PARTITIONS_BY_COL$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.faro.FaroMergeMapsExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.Utils;

/** Puts the merging node below an exchange that may have many small inputs. */
public final class CoalesceMapTasks {
  private static final int TASKS_PER_CORE = 2;

  /** What Spark gives one task by default. */
  private static final long USUAL_INPUT_BYTES = 128 << 20;

  private CoalesceMapTasks() {}

  /** Returns the exchange, with the node below it if that may help. */
  public static SparkPlan merge(
      ShuffleExchangeExec exchange, Setting.Source settings, SQLConf session) {
    MergeMode mode = Settings.MERGE_MAPS.from(settings);
    SparkPlan input = exchange.child();
    List<FileSourceScanExec> scans = FileScanStages.of(input);
    if (scans.isEmpty() || !BuiltInCode.hasPlainExpressions(exchange)) {
      return exchange;
    }
    PartitionPacker grouping = grouping(input.sparkContext(), settings);
    FileCoalescer merger =
        new FileCoalescer(mode, grouping, exchange.outputPartitioning().numPartitions());
    Forecast forecast = new Forecast(session, grouping.smallBytes(), merger);
    return scans.stream().anyMatch(forecast::mayMergeWith)
        ? Rules.withChild(exchange, new FaroMergeMapsExec(input, merger))
        : exchange;
  }

  /**
   * AQE can split a skewed partition only between maps. A hash join cannot spill its build side,
   * and so relies on small pieces, and a rebalance exists to make them. The result has canonical
   * forms, so that it covers every exchange that may be reused for these.
   */
  public static Set<SparkPlan> exchangesSplitByMap(SparkPlan plan) {
    if (!SQLConf.get().adaptiveExecutionEnabled()) {
      return Set.of();
    }
    Set<SparkPlan> split = new HashSet<>();
    for (SparkPlan node : PlanNodes.reachableFrom(plan)) {
      if (ShuffledHashJoins.isOrMayBecomeOne(node)) {
        // Once AQE knows the sizes, it may build the other side.
        for (SparkPlan side : Scala.list(node.children())) {
          split.add(
              ExchangeReuse.withoutPruning(side instanceof SortExec sort ? sort.child() : side));
        }
      } else if (node instanceof ShuffleExchangeExec exchange
          && exchange.shuffleOrigin() instanceof REBALANCE_PARTITIONS_BY_COL$) {
        split.add(ExchangeReuse.withoutPruning(node));
      }
    }
    return split;
  }

  private static PartitionPacker grouping(SparkContext spark, Setting.Source settings) {
    long maxBytes = Settings.MAX_GROUP_SIZE.from(settings);
    if (Utils.isDynamicAllocationEnabled(spark.conf())) {
      // Today's cores say little, and it takes waiting tasks to get more.
      maxBytes = Math.min(maxBytes, USUAL_INPUT_BYTES);
    }
    return new PartitionPacker(
        Settings.SMALL_INPUT_SIZE.from(settings),
        maxBytes,
        TASKS_PER_CORE * spark.defaultParallelism());
  }

  /**
   * A generous guess at how Spark will pack files into inputs, which keeps the node out of plans
   * where it would do nothing. Asking the scan would run its pruning subqueries.
   */
  private static final class Forecast {
    private final double openBytes;
    private final double splitBytes;
    private final long smallBytes;
    private final FileCoalescer merger;
    private double inputs;
    private boolean anySmall;

    Forecast(SQLConf session, long smallBytes, FileCoalescer merger) {
      this.merger = merger;
      this.openBytes = (double) session.filesOpenCostInBytes();
      this.splitBytes = (double) session.filesMaxPartitionBytes();
      this.smallBytes = smallBytes;
    }

    /** Adds a scan's files, for as long as they could change the answer. */
    boolean mayMergeWith(FileSourceScanExec scan) {
      // Other indexes list their files anew for each caller, and buckets are not packed.
      if (!(scan.relation().location() instanceof PartitioningAwareFileIndex listed)
          || scan.bucketedScan()) {
        return true;
      }
      inputs += scan.sparkContext().defaultParallelism();
      for (var files = listed.allFiles().iterator(); files.hasNext() && !mayMerge(); ) {
        FileStatus file = files.next();
        double cost = file.getLen() + openBytes;
        // Packing can leave half of an input empty.
        inputs += 2 * cost / splitBytes;
        anySmall |= splitBytes * file.getLen() < 2 * cost * smallBytes;
      }
      return mayMerge();
    }

    private boolean mayMerge() {
      return anySmall && merger.isWorthwhile((long) inputs);
    }
  }
}
