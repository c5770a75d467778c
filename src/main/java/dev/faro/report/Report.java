package dev.faro.report;

import dev.faro.metrics.PartitionSizes;
import dev.faro.shim.FaroBuild;
import dev.faro.spi.Requests;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All the data that Faro's tab in the Spark UI shows for one application. Its JSON is described in
 * docs/monitoring.md.
 *
 * @param build the Faro build that ran the application, or null if its log does not say
 * @param exchanges the most recent columnar shuffles, newest first
 * @param fallbacks the reasons for fallbacks, those with the most bytes first
 * @param otherShuffles the shuffles that went to Spark and are not among the fallbacks, by kind
 * @param columns the column names that take the most shuffle bytes
 * @param unreadEvents how many events had a newer format than this release can read
 */
public record Report(
    int formatVersion,
    @Nullable FaroBuild build,
    Totals totals,
    List<Exchange> exchanges,
    List<Exchange> opaqueShuffles,
    List<Exchange> pipelinedShuffles,
    List<Fallback> fallbacks,
    List<Fallback> otherShuffles,
    List<Column> columns,
    long unreadEvents) {

  static final int FORMAT_VERSION = 1;

  /**
   * Fills in the fields that are missing from a report that a History Server stored with an older
   * release.
   */
  public Report {
    opaqueShuffles = Objects.requireNonNullElse(opaqueShuffles, List.of());
    pipelinedShuffles = Objects.requireNonNullElse(pipelinedShuffles, List.of());
    otherShuffles = Objects.requireNonNullElse(otherShuffles, List.of());
    columns = Objects.requireNonNullElse(columns, List.of());
  }

  /**
   * Returns the fallbacks and the other shuffles that went to Spark, those with the most bytes
   * first.
   */
  public List<Fallback> notCarried() {
    return Stream.concat(fallbacks.stream(), otherShuffles.stream())
        .sorted(Fallback.LARGEST_FIRST)
        .toList();
  }

  /**
   * The totals of the whole application. {@code traffic} and {@code time} cover only its columnar
   * shuffles.
   *
   * @param shuffleBytes the bytes that all of its shuffles stored, both Faro's and Spark's
   * @param shuffleBytesWithoutFaro an estimate of the same under Spark's sort shuffle
   * @param unestimatedBytes the bytes that an earlier release wrote without an estimate, for which
   *     no saving is counted
   * @param sparkExchangeBytes the bytes of the SQL exchanges that Faro did not carry
   */
  public record Totals(
      long shuffleBytes,
      long shuffleBytesWithoutFaro,
      long unestimatedBytes,
      long sparkExchangeBytes,
      long carried,
      long leftToSpark,
      long fallbacks,
      long sealed,
      Traffic traffic,
      Times time,
      Faults faults,
      Requests requests,
      Group opaque,
      Group pipelined) {
    public Totals {
      requests = Objects.requireNonNullElse(requests, Requests.NONE);
      opaque = Objects.requireNonNullElse(opaque, Group.NONE);
      if (pipelined == null) {
        // A report that was stored before this field existed has only the bytes of Faro's own
        // shuffles.
        pipelined = Group.NONE;
        unestimatedBytes = traffic.bytes() + opaque.traffic().bytes();
        shuffleBytes = unestimatedBytes;
        shuffleBytesWithoutFaro = unestimatedBytes;
      }
    }
  }

  /** The number of shuffles of one kind, and their total traffic. */
  public record Group(long shuffles, Traffic traffic) {
    static final Group NONE = new Group(0, new Traffic(0, 0, 0, 0));
  }

  /**
   * What map tasks wrote. {@code bytesAsRows} is the size of the same data as {@code UnsafeRow}s.
   */
  public record Traffic(long rows, long bytes, long bytesAsRows, long frames) {}

  /** The time spent in each phase of a shuffle, summed over its tasks. */
  public record Times(
      long encodeMillis,
      long writeMillis,
      long backpressureMillis,
      long fetchWaitMillis,
      long decodeMillis) {}

  /** How often a shuffle's tasks failed, and its map stage ran again. */
  public record Faults(long failedMapTasks, long fetchFailures, long stageReruns) {
    public static final Faults NONE = new Faults(0, 0, 0);

    public Faults plus(Faults other) {
      return new Faults(
          failedMapTasks + other.failedMapTasks,
          fetchFailures + other.fetchFailures,
          stageReruns + other.stageReruns);
    }
  }

  /** The id and the description of a SQL execution. */
  public record Query(long id, String description) {}

  /**
   * The statistics of one shuffle. {@code bytesWithoutFaro} is an estimate, or zero if there is
   * none.
   */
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
      @Nullable PartitionSizes partitionSizes,
      long bytesWithoutFaro,
      List<Column> largestColumns) {
    public Exchange {
      largestColumns = Objects.requireNonNullElse(largestColumns, List.of());
      requests = Objects.requireNonNullElse(requests, Requests.NONE);
    }
  }

  /** A column's name and its shuffle bytes, which are estimated from samples. */
  public record Column(String name, long bytes) {}

  /** The shuffles that fell back for one reason, with the remedy and the latest examples. */
  public record Fallback(
      String reason, String remedy, long count, long bytes, List<Example> latest) {
    static final Comparator<Fallback> LARGEST_FIRST =
        Comparator.comparingLong(Fallback::bytes).thenComparingLong(Fallback::count).reversed();
  }

  /** One shuffle that fell back, and the query that it was part of, if any. */
  public record Example(@Nullable Query query, String detail) {}
}
