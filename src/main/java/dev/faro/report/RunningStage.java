package dev.faro.report;

import dev.faro.metrics.Events;
import dev.faro.shim.Scala;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.storage.RDDInfo;

/**
 * Identifies a submitted stage by what all of its attempts have in common.
 *
 * @param rddId the id of its last RDD, which is the input of its shuffle if it writes one
 */
record RunningStage(int rddId, String name) {
  static RunningStage of(StageInfo stage) {
    int last = Scala.list(stage.rddInfos()).stream().mapToInt(RDDInfo::id).max().orElse(-1);
    return new RunningStage(last, Events.shortened(stage.name()));
  }
}
