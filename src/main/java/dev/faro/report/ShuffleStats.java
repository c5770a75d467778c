package dev.faro.report;

import dev.faro.metrics.PartitionSizes;
import dev.faro.metrics.ShuffleMetric;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates the statistics of one of Faro's shuffles from listener events, for its row in the UI
 * tab.
 */
final class ShuffleStats {
  private static final int SHOWN_COLUMNS = 3;

  /** The row counts of one runtime filter, which may drop rows before several exchanges. */
  static final class Filter {
    long kept;
    long dropped;
  }

  final ShuffleInfo start;
  final MetricTotals totals;
  @Nullable PartitionSizes sizes;

  private final Report.@Nullable Query query;
  private final List<Filter> filters;
  private List<Report.Column> largestColumns = List.of();
  private long attributedBytes;
  private long droppedBytes;
  private long latestRun = -1;

  ShuffleStats(
      ShuffleInfo start, Report.@Nullable Query query, MetricTotals totals, List<Filter> filters) {
    this.start = start;
    this.query = query;
    this.totals = totals;
    this.filters = filters;
  }

  /**
   * Records an attempt of the shuffle's map stage, and counts a rerun if it is a new one. The same
   * attempt may be recorded many times.
   */
  void noteRun(int stageId, int attempt) {
    long run = ((long) stageId << Integer.SIZE) | attempt;
    if (latestRun >= 0 && run > latestRun) {
      totals.count(MetricTotals.Fault.STAGE_RERUN);
    }
    latestRun = Math.max(latestRun, run);
  }

  /**
   * Adds the rows that runtime filters dropped to the estimate of Spark's bytes, since Spark would
   * have shuffled them. The filters are assumed to be independent.
   */
  void countDroppedRows() {
    double growth = 1;
    for (Filter filter : filters) {
      growth *= 1 + (double) filter.dropped / Math.max(1, filter.kept);
    }
    long bytes = Math.round((growth - 1) * (double) totals.get(ShuffleMetric.BULK_BYTES));
    totals.add(ShuffleMetric.SPARK_BYTES, bytes - droppedBytes);
    droppedBytes = bytes;
  }

  /**
   * Divides the shuffle's bytes among its columns. A stage that reruns is measured again, and adds
   * only its new bytes to the application's column sizes.
   */
  void divideAmongColumns(List<Double> shares, ColumnSizes application) {
    long bytes = totals.get(ShuffleMetric.BYTES);
    ColumnSizes own = new ColumnSizes();
    for (int i = 0; i < Math.min(shares.size(), start.columns().size()); i++) {
      String name = start.columns().get(i);
      own.add(name, Math.round(shares.get(i) * (double) bytes));
      application.add(name, Math.round(shares.get(i) * (double) (bytes - attributedBytes)));
    }
    attributedBytes = bytes;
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
        totals.traffic(),
        totals.times(),
        totals.faults(),
        totals.requests(),
        sizes,
        totals.get(ShuffleMetric.SPARK_BYTES),
        largestColumns);
  }
}
