package dev.faro.backend.storage;

import dev.faro.spi.Block;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A range of adjacent partitions in one stored object, which a reduce task reads as contiguous
 * bytes.
 *
 * @param origin the block for which a fetch failure is reported if the range is lost
 * @param originals for a compacted object, the ranges of the map objects that hold the same frames;
 *     otherwise null
 */
record ObjectRange(
    StoredObject object,
    int startPartition,
    int endPartition,
    Block origin,
    @Nullable Supplier<List<ObjectRange>> originals) {
  /**
   * Returns the range that spans these blocks. They must be all that the object has for the task,
   * so that any other partition in the range is empty.
   */
  static ObjectRange of(
      StoredObject object, List<Block> blocks, @Nullable Supplier<List<ObjectRange>> originals) {
    IntSummaryStatistics partitions =
        blocks.stream().mapToInt(Block::partition).summaryStatistics();
    return new ObjectRange(
        object, partitions.getMin(), partitions.getMax() + 1, blocks.get(0), originals);
  }

  boolean isCompacted() {
    return originals != null;
  }

  List<ObjectRange> replacements() {
    return Objects.requireNonNull(originals).get();
  }
}
