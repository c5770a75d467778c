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

/**
 * The shuffle writer of a pipelined shuffle's map task (a producer), which queues frames in memory
 * for the running reduce tasks (the consumers). It returns only after the consumers have taken its
 * last frames.
 */
final class PipelinedWriter<K, V> extends ShuffleWriter<K, V> implements FrameBatcher.Output {
  private final PipelinedHandle shuffle;
  private final long mapId;
  private final PipelinedExecutor executor;
  private final TaskContext task;
  private final ShuffleWriteMetricsReporter metrics;
  private final ExecutorCounters counters = ExecutorRuntime.of(SparkEnv.get()).counters();
  private final InFlightBytes inFlight = new InFlightBytes(counters);
  private final long startNanos = System.nanoTime();
  private List<PartitionQueue> queues = List.of();
  private volatile @Nullable Throwable timerFailure;

  PipelinedWriter(
      PipelinedHandle shuffle,
      long mapId,
      PipelinedExecutor executor,
      TaskContext task,
      ShuffleWriteMetricsReporter metrics) {
    this.shuffle = shuffle;
    this.mapId = mapId;
    this.executor = executor;
    this.task = task;
    this.metrics = metrics;
  }

  @Override
  public void write(Iterator<Product2<K, V>> records) throws IOException {

    queues = executor.outgoing.join(shuffle.shuffleId(), shuffle.partitioner.numPartitions());
    try (FrameBatcher batcher =
        new FrameBatcher(shuffle, task.partitionId(), mapId, executor.timer, this)) {
      registerWithDriver();
      copy(records, batcher);
      // The input may end early without an error when the task is killed.
      task.killTaskIfInterrupted();
      batcher.finish();
      awaitInFlightAtMost(0);
    } catch (Throwable e) {
      failQueues(e);
      Throwable earlier = timerFailure;
      if (earlier != null) {
        e.addSuppressed(earlier);
      }
      throw e;
    } finally {
      executor.outgoing.leave(shuffle.shuffleId());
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
    queues.get(partition).add(copy, inFlight);
  }

  /**
   * Passes the failure to the consumers, which report it to Spark, since this task may be blocked
   * on its input.
   */
  @Override
  public void fail(Throwable cause) {
    timerFailure = cause;
    failQueues(cause);
  }

  private void registerWithDriver() throws IOException {
    if (!SparkEnv.get()
        .streamingShuffleOutputTracker()
        .get()
        .registerShuffleWriterTask(shuffle.shuffleId(), mapId, executor.serve(shuffle))) {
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
      awaitInFlightAtMost(shuffle.maxBytesInFlight);
    }
    shuffle.layout.reportPacked(rowBytes);
  }

  private void awaitInFlightAtMost(long limit) throws IOException {
    task.killTaskIfInterrupted();
    while (inFlight.held() > limit) {
      requireConsumers();
      try {
        inFlight.awaitRelease(limit, Waits.KILL_CHECK_MILLIS);
      } catch (InterruptedException e) {
        throw Waits.interrupted("a consumer", e);
      }
      task.killTaskIfInterrupted();
    }
  }

  private void requireConsumers() throws IOException {
    ConfigEntry<Object> setting = package$.MODULE$.STREAMING_SHUFFLE_WRITER_CONNECTION_TIMEOUT_MS();
    if (queues.stream().allMatch(PartitionQueue::isAttached)) {
      return;
    }
    long millis = (Long) SparkEnv.get().conf().get(setting);
    if (millis >= 0 && System.nanoTime() - startNanos > TimeUnit.MILLISECONDS.toNanos(millis)) {
      throw new IOException(
          "A consumer of pipelined shuffle %d did not start within %d ms (%s). Each partition needs a task of its own."
              .formatted(shuffle.shuffleId(), millis, setting.key()));
    }
  }

  private void failQueues(Throwable cause) {
    String reason = "producer %d failed: %s".formatted(task.partitionId(), cause);
    queues.forEach(queue -> queue.fail(reason));
  }
}
