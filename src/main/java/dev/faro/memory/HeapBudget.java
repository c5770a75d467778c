package dev.faro.memory;

import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/**
 * Every share of the heap that Faro sets by itself, whatever Spark's memory manager would grant.
 * They are declared together so that their sum is known.
 */
public enum HeapBudget {
  /**
   * The write buffers of all map tasks. They are execution memory too, but Spark does not count the
   * row groups of a scan, which may fill much of the heap beside them.
   */
  WRITE_BUFFERS(heap -> usable(heap) / 12),

  /**
   * All sorts and aggregates, when Spark's own would use off-heap memory. They are execution memory
   * too, but such an application may have other uses for its heap.
   */
  OPERATORS_WITH_OFF_HEAP(heap -> usable(heap) / 4),

  /** The storage backend's cache of object indexes. It may be garbage-collected. */
  STORAGE_INDEX_CACHE(heap -> Math.min(128 << 20, heap / 16)),

  /** The storage backend's cache of object pages. It may be garbage-collected. */
  STORAGE_PAGE_CACHE(heap -> Math.min(128 << 20, heap / 16)),

  /** The ranges that one read of the storage backend has prefetched. */
  STORAGE_PREFETCH(heap -> heap / 32),

  /** The keys that are being collected for runtime filters. */
  RUNTIME_FILTER_KEYS(heap -> heap / 16),

  /** The finished runtime filters of one stage. */
  RUNTIME_FILTERS(heap -> heap / 32);

  /** What Spark sets aside of every heap. */
  private static final long RESERVED_BYTES = 300 << 20;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
  private final LongUnaryOperator share;

  HeapBudget(LongUnaryOperator share) {
    this.share = share;
  }

  /** Its size in this JVM. */
  public long bytes() {
    return bytesOf(Runtime.getRuntime().maxMemory());
  }

  /** Its size in a heap of this many bytes. */
  public long bytesOf(long heapBytes) {
    return share.applyAsLong(heapBytes);
  }

  /** The sum of all the budgets in a heap of this many bytes, with one read that prefetches. */
  public static long totalOf(long heapBytes) {
    return Stream.of(values()).mapToLong(budget -> budget.bytesOf(heapBytes)).sum();
  }

  private static long usable(long heapBytes) {
    return Math.max(0, heapBytes - RESERVED_BYTES);
  }
}
