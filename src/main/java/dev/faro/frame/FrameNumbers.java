package dev.faro.frame;

import java.util.BitSet;

/**
 * Assigns sequence numbers to the frames that a map task writes for each reduce partition, so that
 * a reducer can detect a missing or repeated one.
 */
public final class FrameNumbers {
  private final int mapIndex;
  private final long attemptId;
  private final int[] counts;
  private final BitSet unended = new BitSet();

  public FrameNumbers(int mapIndex, long attemptId, int partitions) {
    this.mapIndex = mapIndex;
    this.attemptId = attemptId;
    this.counts = new int[partitions];
  }

  public FrameHeader next(int partition, int rows, boolean last) {
    unended.set(partition, !last);
    return new FrameHeader(mapIndex, attemptId, partition, counts[partition]++, last, rows);
  }

  /** Returns the partitions that have frames but none that is marked as the last. */
  public int[] unended() {
    return unended.stream().toArray();
  }
}
