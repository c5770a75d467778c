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

/** Finds a partition's producers as they start, and takes their executors' frames in turn. */
final class IncomingFrames implements AutoCloseable {
  /** Spark's tracker announces nothing, so it is asked, less often the longer producers take. */
  private static final long MAX_SEARCH_MILLIS = 50;

  private record Source(FrameQueue frames, boolean remote) {}

  private final PipelinedHandle shuffle;
  private final int partition;
  private final PipelinedExecutor hub;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final Semaphore arrivals = new Semaphore(0);
  private final Set<StreamingShuffleTaskLocation> executors = new HashSet<>();
  private final List<Source> sources = new ArrayList<>();
  private int turn;
  private int producers = -1;
  private boolean foundAll;
  private long searchMillis = 1;
  private long lastSearchNanos;

  IncomingFrames(
      PipelinedHandle shuffle,
      int partition,
      PipelinedExecutor hub,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    this.shuffle = shuffle;
    this.partition = partition;
    this.hub = hub;
    this.task = task;
    this.metrics = metrics;
  }

  /** How many the shuffle has, started or not. */
  int producers() throws IOException {
    if (producers < 0) {
      search();
    }
    return producers;
  }

  /** Waits for a frame. The caller knows that one is due. */
  byte[] take() throws IOException {
    while (true) {
      task.killTaskIfInterrupted();
      if (!foundAll && millisSince(lastSearchNanos) >= searchMillis) {
        search();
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
              foundAll ? Waits.KILL_CHECK_MILLIS : searchMillis, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      throw Waits.interrupted("a producer", e);
    }
  }

  private void search() throws IOException {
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
        FrameQueue frames = hub.subscribe(shuffle, partition, location, arrivals::release);
        sources.add(new Source(frames, !PipelinedExecutor.isHere(location)));
      }
    }
    producers = known.get().numShuffleWriterTasks();
    foundAll = started.size() >= producers;
    searchMillis = Math.min(MAX_SEARCH_MILLIS, 2 * searchMillis);
    lastSearchNanos = System.nanoTime();
  }

  private static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
