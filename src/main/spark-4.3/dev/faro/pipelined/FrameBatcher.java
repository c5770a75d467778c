package dev.faro.pipelined;

import dev.faro.column.RowStage;
import dev.faro.column.Table;
import dev.faro.encoding.TableEncoder;
import dev.faro.frame.FrameHeader;
import dev.faro.frame.FrameNumbers;
import dev.faro.frame.FrameWriter;
import java.nio.ByteBuffer;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Batches the rows of a pipelined shuffle's map task into frames, whose size adapts to the rate of
 * rows.
 *
 * <p>A row that arrives after an idle time is sent at once, on the caller's thread. Each flush is
 * followed by a pause in which rows accumulate, and the more rows that flush had, the longer the
 * pause is. Pauses therefore grow to their limit under load, and shrink to nothing when the load
 * ends.
 */
final class FrameBatcher implements AutoCloseable {
  /** Pauses grow when rows arrive more often than once in this time. */
  private static final long PAUSE_MICROS_PER_ROW = 50;

  private static final long MAX_PAUSE_MICROS = 5000;
  private static final int MAX_BYTES = 1 << 20;

  /** Receives the finished frames, and must never block. */
  interface Output {
    void accept(int partition, ByteBuffer frame, int rows);

    /** Reports that a flush failed on the timer's thread. */
    void fail(Throwable cause);
  }

  private final ScheduledExecutorService timer;
  private final Output output;
  private final TableEncoder encoder;
  private final FrameWriter writer;
  private final FrameNumbers numbers;
  private final Table table;
  private final RowStage stage = new RowStage();
  private final int[] partitions = new int[FrameHeader.MAX_ROWS];
  private final int[] rowSizes = new int[FrameHeader.MAX_ROWS];
  private final int partitionCount;
  private int rows;
  private long bytes;
  private int rowsSincePause;
  private boolean pausing;
  private boolean closed;

  FrameBatcher(
      PipelinedHandle shuffle,
      int mapIndex,
      long attemptId,
      ScheduledExecutorService timer,
      Output output) {

    this.timer = timer;
    this.output = output;
    this.table = new Table(shuffle.layout.types());
    this.partitionCount = shuffle.partitioner.numPartitions();
    this.encoder = new TableEncoder(shuffle.encoding);
    this.writer = new FrameWriter(shuffle.compression, shuffle.sealKey());
    this.numbers = new FrameNumbers(mapIndex, attemptId, partitionCount);
  }

  synchronized void add(int partition, UnsafeRow row) {
    requireOpen();
    if (!stage.hasRoomFor(row)) {
      stage.drainTo(table, rowSizes);
    }
    stage.add(row);
    if (stage.isFull()) {
      stage.drainTo(table, rowSizes);
    }
    partitions[rows++] = partition;
    bytes += row.getSizeInBytes();
    if (!pausing) {
      flushAndPause();
    } else if (rows == partitions.length || bytes >= MAX_BYTES) {
      flush(false);
    }
  }

  /** Sends a last frame to every partition, even to those that have no rows. */
  synchronized void finish() {
    requireOpen();
    flush(true);
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      writer.close();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It reports its own failure.
  private void flushAndPause() {
    flush(false);
    long micros = Math.min(MAX_PAUSE_MICROS, PAUSE_MICROS_PER_ROW * rowsSincePause);
    rowsSincePause = 0;
    pausing = true;
    timer.schedule(this::endPause, micros, TimeUnit.MICROSECONDS);
  }

  private synchronized void endPause() {
    pausing = false;
    try {
      if (!closed && rows + rowsSincePause > 0) {
        flushAndPause();
      }
    } catch (RuntimeException | Error e) {
      close();
      output.fail(e);
    }
  }

  private void flush(boolean last) {
    stage.drainTo(table, rowSizes);
    int[] ends = table.sortByPartition(partitions, partitionCount, rowSizes);
    for (int partition = 0, from = 0; partition < ends.length; from = ends[partition++]) {
      int count = ends[partition] - from;
      if (count > 0 || last) {
        FrameHeader header = numbers.next(partition, count, last);
        output.accept(partition, writer.write(header, encoder.encode(table, from, count)), count);
      }
    }
    table.clear();
    rowsSincePause += rows;
    rows = 0;
    bytes = 0;
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("The producer could not send its earlier rows");
    }
  }
}
