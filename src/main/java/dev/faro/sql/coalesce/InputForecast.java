package dev.faro.sql.coalesce;

import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Predicts from a file listing whether a stage will have enough small input partitions to coalesce.
 * It errs towards yes. Asking a scan for its real partitions would run its pruning subqueries.
 */
final class InputForecast {
  private final double openBytes;
  private final double splitBytes;
  private final long smallBytes;
  private final FileCoalescer coalescer;
  private double inputs;
  private boolean anySmall;

  InputForecast(SQLConf session, long smallBytes, FileCoalescer coalescer) {
    this.coalescer = coalescer;
    this.openBytes = (double) session.filesOpenCostInBytes();
    this.splitBytes = (double) session.filesMaxPartitionBytes();
    this.smallBytes = smallBytes;
  }

  /**
   * Counts the scan's files until the answer is yes, and returns the answer for all scans so far.
   */
  boolean mayCoalesceAfterAdding(FileSourceScanExec scan) {
    // Other file indexes would list their files again, and Spark does not pack bucketed files.
    if (!(scan.relation().location() instanceof PartitioningAwareFileIndex listed)
        || scan.bucketedScan()) {
      return true;
    }
    inputs += scan.sparkContext().defaultParallelism();
    for (var files = listed.allFiles().iterator(); files.hasNext() && !mayCoalesce(); ) {
      FileStatus file = files.next();
      double cost = file.getLen() + openBytes;
      // Spark's packing can leave half of a partition empty.
      inputs += 2 * cost / splitBytes;
      anySmall |= splitBytes * file.getLen() < 2 * cost * smallBytes;
    }
    return mayCoalesce();
  }

  private boolean mayCoalesce() {
    return anySmall && coalescer.isWorthwhile((long) inputs);
  }
}
