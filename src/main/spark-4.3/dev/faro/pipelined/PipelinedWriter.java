package dev.faro.pipelined;

import dev.faro.delivery.ExecutorCounters;
import dev.faro.runtime.ExecutorRuntime;
import dev.faro.shim.MapStatuses;
import dev.faro.util.Waits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.ConfigEntry;
import org.apache.spark.internal.config.package$;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/** A map task of a pipelined shuffle. It ends once its consumers have taken its last frames. */
final class PipelinedWriter<K, V> extends ShuffleWriter<K, V> implements FrameBatcher.Output {
  private final PipelinedHandle shuffle;
  private final long mapId;
  private final PipelinedExecutor hub;
  private final TaskContext task;
  private final ShuffleWriteMetricsReporter metrics;
  private final ExecutorCounters counters = ExecutorRuntime.of(SparkEnv.get()).counters();
  private final InFlightBytes budget = new InFlightBytes(counters);
  private final long startNanos = System.nanoTime();
  private List<PartitionQueue> lanes = List.of();
  private volatile @Nullable Throwable timerFailure;

  PipelinedWriter(
      PipelinedHandle shuffle,
      long mapId,
      PipelinedExecutor hub,
      TaskContext task,
      ShuffleWriteMetricsReporter metrics) {
    this.shuffle = shuffle;
    this.mapId = mapId;
    this.hub = hub;
    this.task = task;
    this.metrics = metrics;
  }

  @Override
  public void write(Iterator<Product2<K, V>> records) throws IOException {

    lanes = hub.outboxes.join(shuffle.shuffleId(), shuffle.partitioner.numPartitions());
    try (FrameBatcher batcher =
        new FrameBatcher(shuffle, task.partitionId(), mapId, hub.timer, this)) {
      announce();
      copy(records, batcher);
      // Input can end early and quietly when a task is killed.
      task.killTaskIfInterrupted();
      batcher.finish();
      awaitHeldAtMost(0);
    } catch (Throwable e) {
      failLanes(e);
      Throwable earlier = timerFailure;
      if (earlier != null) {
        e.addSuppressed(earlier);
      }
      throw e;
    } finally {
      hub.outboxes.leave(shuffle.shuffleId());
    }
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    // Nothing is stored, so there are no sizes.
    return success
        ? Option.apply(
            MapStatuses.of(
                SparkEnv.get().blockManager().shuffleServerId(), getPartitionLengths(), mapId, 0))
        : Option.empty();
  }

  @Override
  public long[] getPartitionLengths() {
    return new long[shuffle.partitioner.numPartitions()];
  }

  @Override
  public void accept(int partition, ByteBuffer frame, int rows) {
    byte[] copy = new byte[frame.remaining()];
    frame.get(copy);
    metrics.incRecordsWritten(rows);
    metrics.incBytesWritten(copy.length);
    counters.countFrame(copy.length);
    lanes.get(partition).add(copy, budget);
  }

  /** The task may be waiting for input, so its consumers are the ones to tell Spark. */
  @Override
  public void fail(Throwable cause) {
    timerFailure = cause;
    failLanes(cause);
  }

  private void announce() throws IOException {
    if (!SparkEnv.get()
        .streamingShuffleOutputTracker()
        .get()
        .registerShuffleWriterTask(shuffle.shuffleId(), mapId, hub.serve(shuffle))) {
      throw new IOException("Pipelined shuffle " + shuffle.shuffleId() + " has already ended");
    }
  }

  private void copy(Iterator<Product2<K, V>> records, FrameBatcher batcher) throws IOException {
    Function<Product2<?, ?>, UnsafeRow> packer = shuffle.layout.newPacker();
    long rowBytes = 0;
    while (records.hasNext()) {
      Product2<K, V> record = records.next();
      UnsafeRow row = packer.apply(record);
      rowBytes += row.getSizeInBytes();
      batcher.add(shuffle.partitioner.getPartition(record._1()), row);
      awaitHeldAtMost(shuffle.maxBytesInFlight);
    }
    shuffle.layout.reportPacked(rowBytes);
  }

  private void awaitHeldAtMost(long limit) throws IOException {
    task.killTaskIfInterrupted();
    while (budget.held() > limit) {
      requireConsumers();
      try {
        budget.awaitRelease(limit, Waits.KILL_CHECK_MILLIS);
      } catch (InterruptedException e) {
        throw Waits.interrupted("a consumer", e);
      }
      task.killTaskIfInterrupted();
    }
  }

  private void requireConsumers() throws IOException {
    ConfigEntry<Object> setting = package$.MODULE$.STREAMING_SHUFFLE_WRITER_CONNECTION_TIMEOUT_MS();
    if (lanes.stream().allMatch(PartitionQueue::isAttached)) {
      return;
    }
    long millis = (Long) SparkEnv.get().conf().get(setting);
    if (millis >= 0 && System.nanoTime() - startNanos > TimeUnit.MILLISECONDS.toNanos(millis)) {
      throw new IOException(
          "A consumer of pipelined shuffle %d did not start within %d ms (%s). Each partition needs a task of its own."
              .formatted(shuffle.shuffleId(), millis, setting.key()));
    }
  }

  private void failLanes(Throwable cause) {
    String reason = "producer %d failed: %s".formatted(task.partitionId(), cause);
    lanes.forEach(lane -> lane.fail(reason));
  }
}
