package dev.faro.delivery.write;

import dev.faro.delivery.DeliveryContext;
import dev.faro.delivery.ExecutorCounters;
import dev.faro.delivery.MapOutput;
import dev.faro.frame.FrameNumbers;
import dev.faro.frame.FrameWriter;
import dev.faro.frame.Payload;
import dev.faro.frame.PayloadKind;
import dev.faro.shim.MapStatuses;
import dev.faro.spi.MapAttempt;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.storage.BlockManagerId;

/**
 * Compresses a map task's encoded rows into numbered frames, writes them to the backend, and counts
 * the partition sizes for the map status.
 */
public final class FrameSender {
  private final MeteredSink sink;
  private final TaskContext task;
  private final ShuffleWriteMetricsReporter metrics;
  private final ExecutorCounters counters;
  private final FrameWriter writer;
  private final FrameNumbers numbers;
  private final long[] sizes;
  private long rows;
  private long frames;
  private long storedBytes;

  FrameSender(
      DeliveryContext context,
      MapAttempt attempt,
      FrameWriter writer,
      MeteredSink sink,
      ShuffleWriteMetricsReporter metrics) {
    int partitions = context.spec().partitions();
    this.sink = sink;
    this.task = context.task();
    this.metrics = metrics;
    this.counters = context.counters();
    this.writer = writer;
    this.numbers = new FrameNumbers(attempt.mapIndex(), attempt.id(), partitions);
    this.sizes = new long[partitions];
  }

  /**
   * Sends the payload as one frame, clears it, and returns the bytes stored.
   *
   * @param rowCount at most {@link FrameHeader#MAX_ROWS}, and 0 for a fragment of a large record
   * @param last true if the partition is known to get no more frames, which saves an empty frame
   *     that marks its end
   */
  public int send(int partition, Payload payload, int rowCount, boolean last) throws IOException {
    task.killTaskIfInterrupted();
    ByteBuffer frame = writer.write(numbers.next(partition, rowCount, last), payload);
    int length = frame.remaining();
    sink.write(partition, frame);
    sizes[partition] += length;
    rows += rowCount;
    frames++;
    storedBytes += length;
    metrics.incRecordsWritten(rowCount);
    metrics.incBytesWritten(length);
    counters.countFrame(length);
    return length;
  }

  /** Clears a payload of one column without sending it, and returns its compressed size. */
  public int measure(int column, Payload payload) {
    return writer.measure(column, payload);
  }

  public long storedBytes() {
    return storedBytes;
  }

  public boolean hasFrames(int partition) {
    return sizes[partition] > 0;
  }

  /**
   * Adds to the size that the map status reports for a non-empty partition. The size is never
   * reduced, because Spark's block fetcher limits its memory by these sizes.
   */
  public void overstate(int partition, long bytes) {
    sizes[partition] += Math.max(0, bytes);
  }

  /** Returns the time spent in the backend so far. */
  public long sinkNanos() {
    return sink.nanos();
  }

  /** Returns the heap that the frame buffer holds. */
  public long allocatedBytes() {
    return writer.allocatedBytes();
  }

  void endPartitions() throws IOException {
    Payload nothing = new Payload(PayloadKind.OPAQUE);
    for (int partition : numbers.unended()) {
      send(partition, nothing, 0, true);
    }
  }

  MapOutput output(BlockManagerId location, long attemptId, MapDelivery.Content content) {
    return new MapOutput(
        MapStatuses.of(location, sizes, attemptId, content.rowChecksum()),
        rows,
        content.rowBytes(),
        frames,
        storedBytes);
  }
}
