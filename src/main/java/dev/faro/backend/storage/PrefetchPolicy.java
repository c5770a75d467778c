package dev.faro.backend.storage;

/**
 * Decides whether an executor reads whole pages of a shuffle's objects, for the tasks that come
 * next. That saves most requests where it runs much of the stage, and in a large cluster would only
 * multiply the bytes.
 */
final class PrefetchPolicy {
  private static final int MAX_PAGE_BYTES = 4 << 20;

  /** It must have read one in this many of the partitions that the stage has passed. */
  private static final int MIN_SHARE = 4;

  private int stageId = -1;
  private int reads;
  private long covered;
  private int lowest;
  private int highest;

  /** Notes a read of some partitions from so many objects, and gives its page size, or 0. */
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
    // Room for two pages of each object, in each of the two shuffles of a join.
    return dense
        ? Integer.highestOneBit(
            (int) Math.min(MAX_PAGE_BYTES, ObjectReader.CACHE_BYTES / 4 / objects))
        : 0;
  }
}
