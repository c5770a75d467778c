package dev.faro.report;

import dev.faro.metrics.PartitionSizes;
import dev.faro.metrics.ShuffleMetric;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The running figures of one of Faro's shuffles. */
final class ShuffleStats {
  private static final int SHOWN_COLUMNS = 3;

  /** The rows of one join filter, which several exchanges may be thinned by. */
  static final class Filter {
    long kept;
    long dropped;
  }

  final ShuffleInfo start;
  final MetricTotals tally;
  @Nullable PartitionSizes sizes;

  private final Report.@Nullable Query query;
  private final List<Filter> filters;
  private List<Report.Column> largestColumns = List.of();
  private long sharedBytes;
  private long droppedBytes;
  private long latestRun = -1;

  ShuffleStats(
      ShuffleInfo start, Report.@Nullable Query query, MetricTotals tally, List<Filter> filters) {
    this.start = start;
    this.query = query;
    this.tally = tally;
    this.filters = filters;
  }

  /** Notes an attempt of its map stage, which may have been noted before. */
  void noteRun(int stageId, int attempt) {
    long run = ((long) stageId << Integer.SIZE) | attempt;
    if (latestRun >= 0 && run > latestRun) {
      tally.count(MetricTotals.Fault.STAGE_RERUN);
    }
    latestRun = Math.max(latestRun, run);
  }

  /** Spark would have shuffled what join filters dropped. They are taken to be independent. */
  void countDroppedRows() {
    double growth = 1;
    for (Filter filter : filters) {
      growth *= 1 + (double) filter.dropped / Math.max(1, filter.kept);
    }
    long bytes = Math.round((growth - 1) * (double) tally.get(ShuffleMetric.BULK_BYTES));
    tally.add(ShuffleMetric.SPARK_BYTES, bytes - droppedBytes);
    droppedBytes = bytes;
  }

  /**
   * A stage that runs again is measured again, and adds only its new bytes to the application's.
   */
  void shareOut(List<Double> shares, ColumnSizes application) {
    long bytes = tally.get(ShuffleMetric.BYTES);
    ColumnSizes own = new ColumnSizes();
    for (int i = 0; i < Math.min(shares.size(), start.columns().size()); i++) {
      String name = start.columns().get(i);
      own.add(name, Math.round(shares.get(i) * (double) bytes));
      application.add(name, Math.round(shares.get(i) * (double) (bytes - sharedBytes)));
    }
    sharedBytes = bytes;
    largestColumns = own.largest(SHOWN_COLUMNS);
  }

  Report.Exchange report() {
    return new Report.Exchange(
        start.shuffleId(),
        query,
        start.backend(),
        start.sealed(),
        start.partitioning(),
        start.columns(),
        start.maps(),
        start.partitions(),
        tally.traffic(),
        tally.times(),
        tally.faults(),
        tally.requests(),
        sizes,
        tally.get(ShuffleMetric.SPARK_BYTES),
        largestColumns);
  }
}
