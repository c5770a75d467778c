package dev.faro.delivery.write;

import dev.faro.delivery.DeliveryOptions;
import dev.faro.memory.Reservation;
import dev.faro.shim.Scala;
import dev.faro.util.Thresholds;
import java.io.Flushable;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Reserves execution memory for the write buffer of one map task. When another consumer needs that
 * memory, the buffer is flushed: at once if the task's own thread asks while the buffer is not in
 * use, and otherwise after its next append.
 */
public final class BufferMemory {
  /** Kept even if Spark grants nothing, or a starved task would write a frame per few rows. */
  public static final long MIN_BYTES = Thresholds.of(4 << 20, 1024);

  private final TaskContext task;
  private final HeapShare share;
  private final DeliveryOptions options;
  private final Thread taskThread = Thread.currentThread();
  private final Flushable flush;
  private final Reservation reservation;
  private volatile boolean spillRequested;
  private boolean inUse;
  private @Nullable Throwable failedFlush;

  /**
   * @param flush writes the buffer out and calls {@link #release}
   */
  public BufferMemory(TaskContext task, HeapShare share, DeliveryOptions options, Flushable flush) {
    this.task = task;
    this.share = share;
    this.options = options;
    this.flush = flush;
    this.reservation = new Reservation(task, forFaro -> spill());
    share.join();
  }

  /** How much the buffer should hold before it is flushed. */
  public long budget() {
    return options.bufferSizeIsGiven()
        ? options.bufferBytes()
        : Math.min(options.bufferBytes(), Math.max(MIN_BYTES, share.bytesPerUser()));
  }

  /** Call it before touching the buffer. It throws if the task was killed or a flush has failed. */
  public void beginUse() {
    task.killTaskIfInterrupted();
    if (failedFlush != null) {
      throw Scala.raise(failedFlush);
    }
    inUse = true;
  }

  public void endUse() {
    inUse = false;
  }

  /** Reserves memory up to this total, and returns whether the buffer may keep it. */
  public boolean cover(long bytes) {
    return reservation.growTo(bytes) && !spillRequested;
  }

  public void release() {
    spillRequested = false;
    reservation.shrinkTo(0);
  }

  public void close() {
    share.leave();
    reservation.close();
    task.taskMetrics().incPeakExecutionMemory(reservation.peakBytes());
  }

  private void spill() throws IOException {
    spillRequested = true;
    // Another thread, such as one that feeds Python, may ask while the task is appending.
    if (!Thread.currentThread().equals(taskThread) || inUse) {
      return;
    }
    inUse = true;
    try {
      flush.flush();
    } catch (IOException | RuntimeException | Error e) {
      // The consumer that asked may carry on, but a half-written buffer cannot.
      failedFlush = e;
      throw e;
    }
    inUse = false;
  }
}
