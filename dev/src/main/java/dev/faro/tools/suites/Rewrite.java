package dev.faro.tools.suites;

import dev.faro.shim.Scala;
import org.apache.spark.scheduler.StageInfo;

/** A plan rewrite, and how a finished stage shows that it did something to the stage's rows. */
enum Rewrite {
  JOIN_FILTER("FaroJoinFilter"),
  COMBINE("FaroCombine"),
  SELECT("FaroSelect"),
  AGGREGATE("FaroHashAggregate"),
  SORT("FaroSort"),
  SORT_AGGREGATE("FaroSortAggregate"),
  TOP_K("FaroTopK"),
  JOIN("FaroSortMergeJoin"),
  PROJECT("FaroProject"),
  MERGE_MAPS("FaroMergeMaps");

  final String nodeName;

  Rewrite(String nodeName) {
    this.nodeName = nodeName;
  }

  boolean actedIn(StageInfo stage) {
    return switch (this) {
      case JOIN_FILTER -> counted(stage, "rows dropped");
      case COMBINE -> counted(stage, "rows not combined");
      case SELECT -> counted(stage, "rows kept as columns");
      case AGGREGATE -> counted(stage, "rows merged as columns");
      case SORT -> counted(stage, "rows sorted as columns");
      case SORT_AGGREGATE -> counted(stage, "rows aggregated as columns");
      case TOP_K -> counted(stage, "rows ranked as columns");
      case JOIN -> counted(stage, "rows joined as columns");
      case PROJECT -> counted(stage, "rows projected as columns");
      case MERGE_MAPS ->
          Scala.list(stage.rddInfos()).stream()
              .anyMatch(rdd -> rdd.name().equals("CoalescedMapRdd"));
    };
  }

  private static boolean counted(StageInfo stage, String metricName) {
    return Scala.list(stage.accumulables().values()).stream()
        .filter(metric -> metric.name().contains(metricName))
        .flatMap(metric -> Scala.optional(metric.value()).stream())
        .anyMatch(value -> value instanceof Long rows && rows > 0);
  }
}
