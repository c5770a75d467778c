package dev.faro.frame;

/**
 * Says which shuffle block a frame (a piece of map output) belongs to, which task attempt wrote it,
 * and its position in that block.
 *
 * @param attemptId Spark's id of the task attempt, which is unique within an application
 * @param sequence counts this map's frames for this partition, from zero
 * @param last whether this map writes no further frame for this partition
 */
public record FrameHeader(
    int mapIndex, long attemptId, int partition, int sequence, boolean last, int rows) {
  /** Larger frames would gain no compression, and would not stay in the reader's cache. */
  public static final int MAX_ROWS = 1 << 14;
}
