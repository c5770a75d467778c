package dev.faro.report;

import dev.faro.metrics.PartitionSizes;
import dev.faro.spi.Requests;
import java.util.List;
import java.util.Objects;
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
    List<Exchange> opaqueShuffles,
    List<Fallback> fallbacks,
    long unreadEvents) {

  static final int FORMAT_VERSION = 1;

  /** A History Server may have stored a report that lacks the later fields. */
  public Report {
    opaqueShuffles = Objects.requireNonNullElse(opaqueShuffles, List.of());
  }

  /** Over the whole application. Its traffic and time are those of the exchanges. */
  public record Totals(
      long carried,
      long leftToSpark,
      long fallbacks,
      long sealed,
      Traffic traffic,
      Times time,
      Faults faults,
      Requests requests,
      Opaque opaque) {
    public Totals {
      requests = Objects.requireNonNullElse(requests, Requests.NONE);
      opaque = Objects.requireNonNullElse(opaque, new Opaque(0, new Traffic(0, 0, 0, 0)));
    }
  }

  public record Opaque(long shuffles, Traffic traffic) {}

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
      boolean sealed,
      String partitioning,
      List<String> columns,
      int maps,
      int partitions,
      Traffic traffic,
      Times time,
      Faults faults,
      Requests requests,
      @Nullable PartitionSizes partitionSizes) {
    public Exchange {
      requests = Objects.requireNonNullElse(requests, Requests.NONE);
    }
  }

  public record Fallback(String reason, String remedy, long count, List<Example> latest) {}

  public record Example(@Nullable Query query, String detail) {}
}
