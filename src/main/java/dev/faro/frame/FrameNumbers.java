package dev.faro.frame;

import java.util.BitSet;

/** Numbers one map attempt's frames within each partition. */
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

  /** The partitions that have had frames, and not their last. */
  public int[] unended() {
    return unended.stream().toArray();
  }
}
