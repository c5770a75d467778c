package dev.faro.exchange.write;

import static dev.faro.exchange.ExchangeMetrics.LARGE_ROW_BYTES;

import dev.faro.column.RowChecksum;
import dev.faro.column.Table;
import dev.faro.delivery.write.FrameSender;
import dev.faro.delivery.write.MapDelivery;
import dev.faro.encoding.TableEncoder;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.exchange.SizeEstimateAccumulators;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.Payload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a map task's buffered rows by partition, and encodes each partition's rows as one or more
 * frames, the units in which Faro sends shuffle data.
 */
final class FrameCutter {
  static final int MAX_ROW_BYTES = 1 << 30;

  private final ExchangeSpec spec;
  private final FrameSender sender;
  private final TableEncoder encoder;
  private final SparkSizeEstimator sparkSizes = new SparkSizeEstimator();
  private final RowChecksum checksum = new RowChecksum();
  private final @Nullable ColumnSizeEstimator columnSizes;
  private long rowBytes;
  private long sparkBytes;
  private long bulkBytes;

  FrameCutter(ExchangeSpec spec, FrameSender sender, int mapIndex) {
    this.spec = spec;
    this.sender = sender;
    this.encoder = new TableEncoder(spec.options().encoding());
    this.columnSizes =
        SizeEstimateAccumulators.coversColumnsOf(mapIndex, spec.delivery().maps())
            ? new ColumnSizeEstimator(encoder, sender, spec.schema().size())
            : null;
  }

  /**
   * Adds the rows from {@code first} on to the row checksum, while they are still in the CPU's
   * cache.
   */
  void addToChecksum(Table table, int first, int[] partitions) {
    if (spec.rowChecksums()) {
      checksum.add(table, first, partitions);
    }
  }

  /**
   * Writes every row of the table. This reorders the table and overwrites both arrays.
   *
   * @param last whether the map task has no more rows
   */
  void write(Table table, int[] partitions, int[] rowSizes, boolean last) throws IOException {
    long start = nanosOutsideBackend();
    long storedBefore = sender.storedBytes();
    long rowBytesBefore = rowBytes;
    int[] ends = table.sortByPartition(partitions, spec.partitions(), rowSizes);
    for (int partition = 0, from = 0; partition < ends.length; from = ends[partition++]) {
      writePartition(table, rowSizes, partition, from, ends[partition], last);
    }
    if (columnSizes != null) {
      columnSizes.add(table, rowSizes, sender.storedBytes() - storedBefore);
    }
    if (spec.sampling().bulkBytes() != null && table.rows() > 0) {
      bulkBytes +=
          sparkSizes.inBulk(
              new RowRange(table, rowSizes, 0, table.rows(), rowBytes - rowBytesBefore));
    }
    reportTimeSince(start);
  }

  /**
   * Writes an Arrow message unchanged, unless it is too large for one frame. In that case its rows,
   * which {@code table} holds, are split and encoded again.
   */
  void writeEncoded(int partition, ByteBuffer message, Table table, int[] rowSizes)
      throws IOException {
    long start = nanosOutsideBackend();
    int count = table.rows();
    long bytes = Arrays.stream(rowSizes, 0, count).asLongStream().sum();
    if (count <= FrameHeader.MAX_ROWS && bytes <= spec.delivery().options().maxFrameBytes()) {
      send(partition, new RowRange(table, rowSizes, 0, count, bytes), encoder.wrap(message), false);
    } else {
      writePartition(table, rowSizes, partition, 0, count, false);
    }
    reportTimeSince(start);
  }

  long allocatedBytes() {
    return encoder.allocatedBytes() + sender.allocatedBytes();
  }

  /**
   * Reports the size estimates to the exchange's metrics. Call this after the last row is written.
   */
  void reportEstimates() {
    spec.metrics().sparkBytes().add(sparkBytes);
    SQLMetric inBulk = spec.sampling().bulkBytes();
    if (inBulk != null) {
      inBulk.add(bulkBytes);
    }
    if (columnSizes != null) {
      spec.sampling().columnBytes().add(columnSizes.bytes());
    }
  }

  MapDelivery.Content content() {
    return new MapDelivery.Content(rowBytes, checksum.value());
  }

  private void writePartition(
      Table table, int[] rowSizes, int partition, int from, int to, boolean last)
      throws IOException {
    long maxBytes = spec.delivery().options().maxFrameBytes();
    for (int first = from; first < to; ) {
      long bytes = rowSizes[first];
      requireWithinLimit(bytes);
      int end = first + 1;
      int maxEnd = Math.min(to, first + FrameHeader.MAX_ROWS);
      while (end < maxEnd && bytes + rowSizes[end] <= maxBytes) {
        bytes += rowSizes[end++];
      }
      RowRange rows = new RowRange(table, rowSizes, first, end - first, bytes);
      send(partition, rows, encoder.encode(table, first, rows.count()), last && end == to);
      first = end;
    }
  }

  private void send(int partition, RowRange rows, Payload payload, boolean last)
      throws IOException {
    boolean startsPartition = !sender.hasFrames(partition);
    int stored = sender.send(partition, payload, rows.count(), last);
    long estimate = sparkSizes.estimate(rows, stored, startsPartition);
    sender.overstate(partition, estimate - stored);
    sparkBytes += estimate;
    rowBytes += rows.bytes();
    if (rows.bytes() > LARGE_ROW_BYTES) {
      spec.metrics().largeRows().add(rows.countLargerThan(LARGE_ROW_BYTES));
    }
  }

  /** Reads a clock that excludes the time spent in the backend. */
  private long nanosOutsideBackend() {
    return System.nanoTime() - sender.sinkNanos();
  }

  private void reportTimeSince(long start) {
    spec.metrics().encodeTime().add(nanosOutsideBackend() - start);
  }

  static void requireWithinLimit(long rowBytes) {
    if (rowBytes > MAX_ROW_BYTES) {
      throw new IllegalStateException(
          "A row has %d bytes, and Faro carries rows of up to 1 GiB. Split the row, or set spark.faro.enabled=false for this query."
              .formatted(rowBytes));
    }
  }
}
