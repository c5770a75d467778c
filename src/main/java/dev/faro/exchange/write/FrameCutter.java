package dev.faro.exchange.write;

import dev.faro.column.RowChecksum;
import dev.faro.column.Table;
import dev.faro.delivery.ExecutorCounters;
import dev.faro.delivery.MapOutput;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameWriter;
import dev.faro.shim.SparkLine;
import dev.faro.spi.FrameSink;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.storage.BlockManagerId;

/** Sorts a full buffer by partition, cuts it into numbered frames, and counts what it wrote. */
public final class FrameCutter implements AutoCloseable {
  public static final int MAX_ROW_BYTES = 1 << 30;

  private final ExchangeSpec spec;
  private final MapAttempt attempt;
  private final FrameSink sink;
  private final ShuffleWriteMetricsReporter reporter;
  private final TaskContext task;
  private final FrameWriter encoder;
  private final SparkSizes sparkSizes;
  private final int[] framesOfPartition;
  private final RowChecksum checksum = new RowChecksum();

  private long rows;
  private long rowBytes;
  private long frames;
  private long storedBytes;
  private long sinkNanos;

  FrameCutter(
      ExchangeSpec spec,
      MapAttempt attempt,
      FrameSink sink,
      ShuffleWriteMetricsReporter reporter,
      TaskContext task) {
    this.spec = spec;
    this.attempt = attempt;
    this.sink = sink;
    this.reporter = reporter;
    this.task = task;
    this.sparkSizes = new SparkSizes(spec.partitions());
    this.framesOfPartition = new int[spec.partitions()];
    this.encoder = new FrameWriter(spec.options().format());
  }

  /** Sees the rows from {@code first} on, while they are still in the processor's cache. */
  void noteArrival(Table table, int first, int[] partitions) {
    if (spec.rowChecksums()) {
      checksum.add(table, first, partitions);
    }
  }

  /**
   * Writes every row of the table, reordering it and overwriting both arrays.
   *
   * @param last whether the map has no more rows
   */
  void write(Table table, int[] partitions, int[] rowSizes, boolean last) throws IOException {
    long start = System.nanoTime();
    sinkNanos = 0;
    int[] ends = table.sortByPartition(partitions, spec.partitions(), rowSizes);
    for (int partition = 0, from = 0; partition < ends.length; from = ends[partition++]) {
      if (from < ends[partition]) {
        writePartition(table, rowSizes, partition, from, ends[partition], last);
      } else if (last && framesOfPartition[partition] > 0) {
        writeFrame(partition, new RowRun(table, rowSizes, from, 0, 0), true);
      }
    }
    reportTimeSince(start);
  }

  /** Writes an Arrow message, whose rows the table holds, unchanged unless it must be split. */
  void writeEncoded(int partition, ByteBuffer message, Table table, int[] rowSizes)
      throws IOException {
    long start = System.nanoTime();
    sinkNanos = 0;
    int count = table.rows();
    long bytes = Arrays.stream(rowSizes, 0, count).asLongStream().sum();
    if (count <= FrameHeader.MAX_ROWS && bytes <= spec.options().maxFrameBytes()) {
      ByteBuffer frame = encoder.wrap(nextHeader(partition, count, false), message);
      send(partition, new RowRun(table, rowSizes, 0, count, bytes), frame);
    } else {
      writePartition(table, rowSizes, partition, 0, count, false);
    }
    reportTimeSince(start);
  }

  long allocatedBytes() {
    return encoder.allocatedBytes();
  }

  MapOutput output(BlockManagerId location) {
    return new MapOutput(
        SparkLine.mapStatus(location, sparkSizes.byPartition(), attempt.id(), checksum.value()),
        rows,
        rowBytes,
        frames,
        storedBytes);
  }

  @Override
  public void close() {
    encoder.close();
  }

  private void writePartition(
      Table table, int[] rowSizes, int partition, int from, int to, boolean last)
      throws IOException {
    long maxBytes = spec.options().maxFrameBytes();
    for (int first = from; first < to; ) {
      long bytes = rowSizes[first];
      requireWithinLimit(bytes);
      int end = first + 1;
      int most = Math.min(to, first + FrameHeader.MAX_ROWS);
      while (end < most && bytes + rowSizes[end] <= maxBytes) {
        bytes += rowSizes[end++];
      }
      writeFrame(
          partition, new RowRun(table, rowSizes, first, end - first, bytes), last && end == to);
      first = end;
    }
  }

  private void writeFrame(int partition, RowRun run, boolean last) throws IOException {
    FrameHeader header = nextHeader(partition, run.count(), last);
    send(partition, run, encoder.encode(header, run.table(), run.from()));
  }

  private FrameHeader nextHeader(int partition, int count, boolean last) {
    int sequence = framesOfPartition[partition]++;
    return new FrameHeader(attempt.mapIndex(), attempt.id(), partition, sequence, last, count);
  }

  private void send(int partition, RowRun run, ByteBuffer frame) throws IOException {
    task.killTaskIfInterrupted();
    int length = frame.remaining();
    long start = System.nanoTime();
    sink.write(partition, frame);
    sinkNanos += System.nanoTime() - start;
    sparkSizes.add(partition, run, length);
    rows += run.count();
    rowBytes += run.bytes();
    frames++;
    storedBytes += length;
    reporter.incRecordsWritten(run.count());
    reporter.incBytesWritten(length);
    ExecutorCounters.countFrame(length);
  }

  private void reportTimeSince(long start) {
    reporter.incWriteTime(sinkNanos);
    spec.metrics().encodeTime().add(System.nanoTime() - start - sinkNanos);
  }

  static void requireWithinLimit(long rowBytes) {
    if (rowBytes > MAX_ROW_BYTES) {
      throw new IllegalStateException(
          "A row has %d bytes, and Faro carries rows of up to 1 GiB. Split the row, or set spark.faro.enabled=false for this query."
              .formatted(rowBytes));
    }
  }
}
