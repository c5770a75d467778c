package dev.faro.delivery.write;

import java.io.IOException;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/** A write buffer's claim on Spark's execution memory. Its arrays are always on the heap. */
public final class BufferMemory extends MemoryConsumer {
  private static final long STEP_BYTES = 1 << 20;

  /** Writes the buffer out and calls {@link #release}, or does nothing if it is in use. */
  public interface Reclaimer {
    void reclaim() throws IOException;
  }

  private final TaskContext task;
  private final HeapShare share;
  private final Thread taskThread = Thread.currentThread();
  private final Reclaimer reclaimer;
  private volatile boolean wanted;
  private long peakBytes;

  public BufferMemory(TaskContext task, HeapShare share, Reclaimer reclaimer) {
    super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
    this.task = task;
    this.reclaimer = reclaimer;
    this.share = share;
    share.join();
  }

  /** Claims memory up to this total, and says whether the buffer may keep it. */
  public boolean cover(long bytes) {
    if (bytes > getUsed()) {
      acquireMemory(Math.max(STEP_BYTES, bytes - getUsed()));
      peakBytes = Math.max(peakBytes, getUsed());
    }
    return bytes <= getUsed() && !wanted;
  }

  public void release() {
    wanted = false;
    if (getUsed() > 0) {
      freeMemory(getUsed());
    }
  }

  public void close() {
    share.leave();
    release();
    task.taskMetrics().incPeakExecutionMemory(peakBytes);
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) throws IOException {
    if (trigger == this) {
      return 0;
    }
    wanted = true;
    // Another thread, such as one that feeds Python, may ask while the task is appending.
    if (!Thread.currentThread().equals(taskThread)) {
      return 0;
    }
    long before = getUsed();
    reclaimer.reclaim();
    return before - getUsed();
  }
}
