package dev.faro.report;

import dev.faro.metrics.PartitionSizes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the tab shows. Its JSON is described in docs/monitoring.md.
 *
 * @param exchanges the latest, newest first
 * @param unreadEvents how many events were of a later format than this release knows
 */
public record Report(
    int formatVersion,
    Totals totals,
    List<Exchange> exchanges,
    List<Fallback> fallbacks,
    long unreadEvents) {
  static final int FORMAT_VERSION = 1;

  /** Over the whole application. */
  public record Totals(
      long carried, long leftToSpark, long fallbacks, Traffic traffic, Times time, Faults faults) {}

  public record Traffic(long rows, long bytes, long bytesAsRows, long frames) {}

  /** Summed over tasks. */
  public record Times(
      long encodeMillis,
      long writeMillis,
      long backpressureMillis,
      long fetchWaitMillis,
      long decodeMillis) {}

  public record Faults(long failedMapTasks, long fetchFailures, long stageReruns) {}

  public record Query(long id, String description) {}

  public record Exchange(
      int shuffleId,
      @Nullable Query query,
      String backend,
      String partitioning,
      List<String> columns,
      int maps,
      int partitions,
      Traffic traffic,
      Times time,
      Faults faults,
      @Nullable PartitionSizes partitionSizes) {}

  public record Fallback(String reason, String remedy, long count, List<Example> latest) {}

  public record Example(@Nullable Query query, String detail) {}
}
