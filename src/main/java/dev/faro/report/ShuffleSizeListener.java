package dev.faro.report;

import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.PartitionSizes;
import dev.faro.shim.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleStatus;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.util.AccumulatorContext;
import org.apache.spark.util.CollectionAccumulator;
import scala.Option;

/**
 * A listener that adds up a shuffle's partition sizes and column sizes when its map stage ends, and
 * posts them as events. That takes maps × partitions steps, so it runs on a listener's thread,
 * where no query waits for it.
 */
public final class ShuffleSizeListener extends SparkListener {
  private final SparkContext spark;
  private final MapOutputTrackerMaster tracker;
  private final ReportListener report;

  public ShuffleSizeListener(SparkContext spark, ReportListener report) {
    this.spark = spark;
    this.tracker = (MapOutputTrackerMaster) spark.env().mapOutputTracker();
    this.report = report;
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    StageInfo stage = event.stageInfo();
    if (stage.shuffleDepId().isDefined() && stage.failureReason().isEmpty()) {
      int shuffleId = (Integer) stage.shuffleDepId().get();
      report
          .infoOf(shuffleId)
          .ifPresent(
              start -> {
                postPartitionSizes(shuffleId, start.partitions());
                postColumnSizes(start);
              });
    }
  }

  private void postColumnSizes(ShuffleInfo start) {
    Long id = start.accumulators().get(FaroEvent.ExchangeStarted.COLUMN_BYTES);
    if (id == null
        || !(Scala.optional(AccumulatorContext.get(id)).orElse(null)
            instanceof CollectionAccumulator<?> samples)) {
      return;
    }
    List<long[]> maps = samples.value().stream().map(long[].class::cast).toList();
    double all = (double) maps.stream().flatMapToLong(Arrays::stream).sum();
    if (all > 0) {
      List<Double> shares =
          IntStream.range(0, start.columns().size())
              .mapToObj(
                  column ->
                      Math.round(
                              1e4
                                  * maps.stream().mapToDouble(map -> (double) map[column]).sum()
                                  / all)
                          / 1e4)
              .toList();
      spark
          .listenerBus()
          .post(new FaroEvent.ColumnsMeasured(FaroEvent.FORMAT_VERSION, start.shuffleId(), shares));
    }
  }

  private void postPartitionSizes(int shuffleId, int partitions) {
    Option<ShuffleStatus> status = tracker.shuffleStatuses().get(shuffleId);
    if (status.isEmpty()) {
      return;
    }
    long[] sizes = new long[partitions];
    // Copy the array, since the scheduler is blocked while the callback holds the original.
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
