package dev.faro.backend.common;

import java.io.IOException;
import java.util.Arrays;

/**
 * Records which partition each segment of a {@link SegmentedFile} belongs to, in the order written.
 */
final class SegmentIndex {
  interface Visitor {
    void visit(long offset, long length) throws IOException;
  }

  private final long[] partitionLengths;
  private int[] partitions = new int[16];
  private long[] starts = new long[partitions.length + 1];
  private int count;
  private boolean inOrder = true;

  SegmentIndex(int partitionCount) {
    partitionLengths = new long[partitionCount];
  }

  void add(int partition, int length) {
    partitionLengths[partition] += length;
    if (count == 0 || partitions[count - 1] != partition) {
      inOrder &= count == 0 || partitions[count - 1] < partition;
      if (count == partitions.length) {
        partitions = Arrays.copyOf(partitions, 2 * count);
        starts = Arrays.copyOf(starts, 2 * count + 1);
      }
      partitions[count++] = partition;
      starts[count] = starts[count - 1];
    }
    starts[count] += length;
  }

  long[] partitionLengths() {
    return partitionLengths;
  }

  /** Whether the file already has its partitions in order, as it does after a single flush. */
  boolean inOrder() {
    return inOrder;
  }

  void visitByPartition(Visitor visitor) throws IOException {
    long[] order = new long[count];
    Arrays.setAll(order, segment -> ((long) partitions[segment] << 32) | segment);
    Arrays.sort(order);
    for (long entry : order) {
      int segment = (int) entry;
      visitor.visit(starts[segment], starts[segment + 1] - starts[segment]);
    }
  }
}
