package dev.faro.exchange.write;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;

/** A write buffer's claim on Spark's execution memory. Its arrays are always on the heap. */
final class BufferMemory extends MemoryConsumer {
  private static final long STEP_BYTES = 1 << 20;

  /** What Spark sets aside of every heap. */
  private static final long RESERVED_HEAP_BYTES = 300 << 20;

  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  private static final int BUFFERS_PART_OF_HEAP = 12;
  private static final AtomicInteger OPEN_BUFFERS = new AtomicInteger();

  /** Writes the buffer out and calls {@link #release}, or does nothing if it is in use. */
  interface Reclaimer {
    void reclaim() throws IOException;
  }

  private final TaskContext task;
  private final Thread taskThread = Thread.currentThread();
  private final Reclaimer reclaimer;
  private volatile boolean wanted;
  private long peakBytes;

  BufferMemory(TaskContext task, Reclaimer reclaimer) {
    super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
    this.task = task;
    this.reclaimer = reclaimer;
    OPEN_BUFFERS.incrementAndGet();
  }

  /**
   * What one buffer should hold at most, whatever Spark would grant. A scan's row groups are on no
   * account, and beside Spark's writer for few partitions they may fill nearly all of a heap.
   */
  static long shareOfHeap() {
    return (HEAP_BYTES - RESERVED_HEAP_BYTES)
        / BUFFERS_PART_OF_HEAP
        / Math.max(1, OPEN_BUFFERS.get());
  }

  /** Claims memory up to this total, and says whether the buffer may keep it. */
  boolean cover(long bytes) {
    if (bytes > getUsed()) {
      acquireMemory(Math.max(STEP_BYTES, bytes - getUsed()));
      peakBytes = Math.max(peakBytes, getUsed());
    }
    return bytes <= getUsed() && !wanted;
  }

  void release() {
    wanted = false;
    if (getUsed() > 0) {
      freeMemory(getUsed());
    }
  }

  void close() {
    OPEN_BUFFERS.decrementAndGet();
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
