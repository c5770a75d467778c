package dev.faro.metrics;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A fixed-size summary of a shuffle's partition sizes, for the UI's plot of skew.
 *
 * @param bars the largest size in each range of consecutive partitions; an average would hide the
 *     peaks
 * @param median the median size of the partitions that are not empty
 * @param empty the number of empty partitions
 */
public record PartitionSizes(
    List<Long> bars, long median, long largest, int largestPartition, int empty) {
  private static final int MAX_BARS = 100;

  public static PartitionSizes of(long[] sizes) {
    int count = Math.min(MAX_BARS, sizes.length);
    List<Long> bars =
        IntStream.range(0, count)
            .mapToObj(
                bar -> {
                  int from = (int) ((long) bar * sizes.length / count);
                  int to = (int) ((bar + 1L) * sizes.length / count);
                  return Arrays.stream(sizes, from, to).max().orElseThrow();
                })
            .toList();
    int largest =
        IntStream.range(0, sizes.length)
            .reduce((a, b) -> sizes[b] > sizes[a] ? b : a)
            .orElseThrow();
    long[] filled = Arrays.stream(sizes).filter(size -> size > 0).sorted().toArray();
    long median = filled.length == 0 ? 0 : filled[(filled.length - 1) / 2];
    return new PartitionSizes(bars, median, sizes[largest], largest, sizes.length - filled.length);
  }

  /** Returns the ratio of the largest partition's size to the median. */
  public double skew() {
    return median == 0 ? 1 : (double) largest / median;
  }
}
