package dev.faro.backend.storage;

import dev.faro.memory.HeapBudget;

/**
 * Decides whether an executor prefetches whole pages of a shuffle's stored objects, for the reduce
 * tasks that it will run next. That saves most requests if the executor runs much of the stage, but
 * in a large cluster it would only multiply the bytes read.
 */
final class PrefetchPolicy {
  private static final int MAX_PAGE_BYTES = 4 << 20;

  /**
   * To prefetch, the executor must have read at least 1 in this many of the partitions between its
   * lowest and its highest.
   */
  private static final int MIN_SHARE = 4;

  private int stageId = -1;
  private int reads;
  private long covered;
  private int lowest;
  private int highest;

  /**
   * Records a read of some partitions from this many objects, and returns the page size to use, or
   * 0 for no prefetch.
   */
  synchronized int pageBytes(int stage, int startPartition, int endPartition, int objects) {
    if (stage != stageId) {
      stageId = stage;
      reads = 0;
      covered = 0;
      lowest = startPartition;
      highest = endPartition;
    }
    reads++;
    covered += endPartition - startPartition;
    lowest = Math.min(lowest, startPartition);
    highest = Math.max(highest, endPartition);
    boolean dense = reads > 1 && covered * MIN_SHARE >= highest - lowest;
    // Leave room in the cache for two pages of each object, in each of the two shuffles of a join.
    return dense
        ? Integer.highestOneBit(
            (int) Math.min(MAX_PAGE_BYTES, HeapBudget.STORAGE_PAGE_CACHE.bytes() / 4 / objects))
        : 0;
  }
}
