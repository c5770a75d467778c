package dev.faro.report;

import dev.faro.metrics.FaroEvent;
import dev.faro.metrics.ShuffleMetric;
import java.util.List;
import java.util.Map;

/**
 * The description of a shuffle that its start event gives, in one form for columnar, opaque and
 * pipelined shuffles.
 *
 * @param mapSideId an id that identifies its map tasks in Spark's events: that of an RDD, or of an
 *     accumulator
 */
record ShuffleInfo(
    int shuffleId,
    String backend,
    boolean sealed,
    String partitioning,
    List<String> columns,
    int maps,
    int partitions,
    long mapSideId,
    Map<String, Long> accumulators,
    List<FaroEvent.Filter> filters) {
  static ShuffleInfo of(FaroEvent.ExchangeStarted event) {
    return new ShuffleInfo(
        event.shuffleId(),
        event.backend(),
        event.sealed(),
        event.partitioning(),
        event.columns(),
        event.maps(),
        event.partitions(),
        event.mapRddId(),
        event.accumulators(),
        event.filters());
  }

  static ShuffleInfo of(FaroEvent.OpaqueShuffleStarted event) {
    return new ShuffleInfo(
        event.shuffleId(),
        event.backend(),
        event.sealed(),
        event.origin(),
        List.of(),
        event.maps(),
        event.partitions(),
        event.mapTaskAccumulator(),
        event.accumulators(),
        List.of());
  }

  static ShuffleInfo of(FaroEvent.PipelinedShuffleStarted event) {
    return new ShuffleInfo(
        event.shuffleId(),
        "pipelined",
        event.sealed(),
        event.origin(),
        List.of(),
        event.maps(),
        event.partitions(),
        event.mapRddId(),
        Map.of(),
        List.of());
  }

  boolean hasEstimate() {
    return accumulators.containsKey(ShuffleMetric.SPARK_BYTES.key());
  }
}
