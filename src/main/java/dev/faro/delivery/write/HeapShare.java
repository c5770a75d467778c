package dev.faro.delivery.write;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The part of the heap that an executor's write buffers share, whatever Spark would grant. A scan's
 * row groups are on no account, and beside Spark's writer for few partitions they may fill nearly
 * all of a heap.
 */
public final class HeapShare {
  /** What Spark sets aside of every heap. */
  private static final long RESERVED_BYTES = 300 << 20;

  private static final int PART_OF_HEAP = 12;

  private final long bytes = (Runtime.getRuntime().maxMemory() - RESERVED_BYTES) / PART_OF_HEAP;
  private final AtomicInteger buffers = new AtomicInteger();

  /** What one of the open buffers should hold at most. */
  long bytesPerBuffer() {
    return bytes / Math.max(1, buffers.get());
  }

  void join() {
    buffers.incrementAndGet();
  }

  void leave() {
    buffers.decrementAndGet();
  }
}
