package dev.faro.sql.coalesce;

import dev.faro.config.MergeMode;
import dev.faro.shim.Scala;
import dev.faro.sql.coalesce.PartitionPacker.Input;
import dev.faro.util.AbandonedOptimizations;
import dev.faro.util.Thresholds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.TaskLocation;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.faro.MapCoalescer;

/**
 * Packs a map stage's input partitions into fewer map tasks, by the sizes of the files that they
 * scan, so that the stage writes fewer shuffle blocks. It runs when the stage is submitted, because
 * the files are known only after dynamic partition pruning.
 */
final class FileCoalescer implements MapCoalescer {
  private static final long serialVersionUID = 1L;

  /** Coalescing pays from as many shuffle blocks as 200 map tasks write for 200 reducers. */
  private static final long MANY_BLOCKS = Thresholds.of(200 * 200, 8);

  private final MergeMode mode;
  private final PartitionPacker packer;
  private final int reducers;
  private volatile String outcome = "";

  FileCoalescer(MergeMode mode, PartitionPacker packer, int reducers) {
    this.mode = mode;
    this.packer = packer;
    this.reducers = reducers;
  }

  boolean isWorthwhile(long inputs) {
    return inputs > packer.minTasks()
        && (mode == MergeMode.ALWAYS || inputs * reducers >= MANY_BLOCKS);
  }

  @Override
  public String label() {
    return mode.name().toLowerCase(Locale.ROOT) + outcome;
  }

  @Override
  public <T> RDD<T> coalesce(RDD<T> rdd) {
    int inputs = rdd.getNumPartitions();
    RDD<T> coalesced = rdd;
    try {
      InputScope.requireFields();
      if (isWorthwhile(inputs)) {
        List<List<Input>> groups = packer.of(describe(rdd));
        if (groups.size() < inputs) {
          coalesced = new CoalescedMapRdd<>(rdd, groups);
        }
      }
      outcome = ", " + inputs + " inputs in " + coalesced.getNumPartitions() + " tasks";
    } catch (RuntimeException | LinkageError e) {
      AbandonedOptimizations.onFailure("FaroMergeMaps", "its planning failed", e);
      outcome = ", abandoned because its planning failed";
    }
    return coalesced;
  }

  private static List<Input> describe(RDD<?> rdd) {
    List<Input> inputs = new ArrayList<>();
    for (int index = 0; index < rdd.getNumPartitions(); index++) {
      Optional<String> host =
          Scala.list(rdd.context().getPreferredLocs(rdd, index)).stream()
              .map(TaskLocation::host)
              .findFirst();
      inputs.add(new Input(index, fileBytes(rdd, index), host));
    }
    return inputs;
  }

  /**
   * Any source but files counts as too large to share a task. It may hold its rows in the task
   * itself, as the unmatched rows of a nested loop join's broadcast side are held.
   */
  private static long fileBytes(RDD<?> rdd, int index) {
    if (rdd.partitions()[index] instanceof FilePartition scanned) {
      return Arrays.stream(scanned.files()).mapToLong(PartitionedFile::length).sum();
    }
    long bytes = rdd.dependencies().isEmpty() ? Long.MAX_VALUE : 0;
    for (Dependency<?> dependency : Scala.list(rdd.dependencies())) {
      if (!(dependency instanceof NarrowDependency<?> narrow)) {
        return Long.MAX_VALUE;
      }
      for (Object parent : Scala.list(narrow.getParents(index))) {
        bytes += Math.min(fileBytes(narrow.rdd(), (Integer) parent), Long.MAX_VALUE - bytes);
      }
    }
    return bytes;
  }
}
