package dev.faro.pipelined;

import dev.faro.shim.Scala;
import dev.faro.util.Waits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.spark.ShuffleLocationResponse;
import org.apache.spark.SparkEnv;
import org.apache.spark.StreamingShuffleTaskLocation;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Collects the frames for one reduce task of a pipelined shuffle. It discovers the map tasks as
 * they start, and polls their executors' queues round robin.
 */
final class IncomingFrames implements AutoCloseable {
  /**
   * Spark's tracker sends no notifications, so it is polled, with exponential backoff up to this
   * interval.
   */
  private static final long MAX_DISCOVERY_MILLIS = 50;

  private record Source(FrameQueue frames, boolean remote) {}

  private final PipelinedHandle shuffle;
  private final int partition;
  private final PipelinedExecutor executor;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final Semaphore arrivals = new Semaphore(0);
  private final Set<StreamingShuffleTaskLocation> executors = new HashSet<>();
  private final List<Source> sources = new ArrayList<>();
  private int turn;
  private int producers = -1;
  private boolean foundAll;
  private long discoveryMillis = 1;
  private long lastDiscoveryNanos;

  IncomingFrames(
      PipelinedHandle shuffle,
      int partition,
      PipelinedExecutor executor,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    this.shuffle = shuffle;
    this.partition = partition;
    this.executor = executor;
    this.task = task;
    this.metrics = metrics;
  }

  /** Returns the number of the shuffle's map tasks, including those that have not started. */
  int producers() throws IOException {
    if (producers < 0) {
      discoverProducers();
    }
    return producers;
  }

  /** Waits for the next frame. The caller must know that another will come. */
  byte[] take() throws IOException {
    while (true) {
      task.killTaskIfInterrupted();
      if (!foundAll && millisSince(lastDiscoveryNanos) >= discoveryMillis) {
        discoverProducers();
      }
      arrivals.drainPermits();
      byte[] frame = poll();
      if (frame != null) {
        return frame;
      }
      awaitArrival();
    }
  }

  @Override
  public void close() {
    sources.forEach(source -> source.frames.close());
  }

  private byte @Nullable [] poll() throws IOException {
    for (int tried = 0; tried < sources.size(); tried++) {
      turn = (turn + 1) % sources.size();
      Source source = sources.get(turn);
      byte[] frame = source.frames.poll();
      if (frame != null) {
        if (source.remote) {
          metrics.incRemoteBytesRead(frame.length);
        } else {
          metrics.incLocalBytesRead(frame.length);
        }
        return frame;
      }
    }
    return null;
  }

  private void awaitArrival() throws IOException {
    try {
      boolean unused =
          arrivals.tryAcquire(
              foundAll ? Waits.KILL_CHECK_MILLIS : discoveryMillis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Waits.interrupted("a producer", e);
    }
  }

  private void discoverProducers() throws IOException {
    Option<ShuffleLocationResponse> known =
        SparkEnv.get()
            .streamingShuffleOutputTracker()
            .get()
            .getAvailableShuffleWriterTaskLocations(shuffle.shuffleId());
    if (known.isEmpty()) {
      throw new IOException("the driver has ended the shuffle");
    }
    List<StreamingShuffleTaskLocation> started =
        Scala.list(known.get().shuffleTaskLocations().values());
    for (StreamingShuffleTaskLocation location : started) {
      if (executors.add(location)) {
        FrameQueue frames = executor.subscribe(shuffle, partition, location, arrivals::release);
        sources.add(new Source(frames, !PipelinedExecutor.isHere(location)));
      }
    }
    producers = known.get().numShuffleWriterTasks();
    foundAll = started.size() >= producers;
    discoveryMillis = Math.min(MAX_DISCOVERY_MILLIS, 2 * discoveryMillis);
    lastDiscoveryNanos = System.nanoTime();
  }

  private static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
