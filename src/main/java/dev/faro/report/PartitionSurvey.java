package dev.faro.report;

import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.PartitionSizes;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.StageInfo;
import scala.Option;

/**
 * Adds up a shuffle's partitions when its map stage ends, and posts them. That takes maps times
 * partitions steps, so it is done on a listener's thread, where no query waits.
 */
public final class PartitionSurvey extends SparkListener {
  private final SparkContext spark;
  private final MapOutputTrackerMaster tracker;
  private final ReportListener report;

  public PartitionSurvey(SparkContext spark, ReportListener report) {
    this.spark = spark;
    this.tracker = (MapOutputTrackerMaster) spark.env().mapOutputTracker();
    this.report = report;
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    StageInfo stage = event.stageInfo();
    if (stage.shuffleDepId().isDefined() && stage.failureReason().isEmpty()) {
      int shuffleId = (Integer) stage.shuffleDepId().get();
      report.partitionsOf(shuffleId).ifPresent(partitions -> measure(shuffleId, partitions));
    }
  }

  private void measure(int shuffleId, int partitions) {
    Option<ShuffleStatus> status = tracker.shuffleStatuses().get(shuffleId);
    if (status.isEmpty()) {
      return;
    }
    long[] sizes = new long[partitions];
    // A copy, since the scheduler waits while the original is lent.
    for (MapStatus map : status.get().withMapStatuses(all -> all.clone())) {
      if (map == null) {
        return;
      }
      for (int partition = 0; partition < partitions; partition++) {
        sizes[partition] += map.getSizeForBlock(partition);
      }
    }
    spark
        .listenerBus()
        .post(
            new FaroEvent.PartitionsMeasured(
                FaroEvent.FORMAT_VERSION, shuffleId, PartitionSizes.of(sizes)));
  }
}
