package dev.faro.backend.storage;

import dev.faro.spi.Block;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Adjacent partitions of one object.
 *
 * @param origin to be blamed if they are lost
 * @param originals for a merged object, where else the same frames are; otherwise null
 */
record ObjectRange(
    StoredObject object,
    int startPartition,
    int endPartition,
    Block origin,
    @Nullable Supplier<List<ObjectRange>> originals) {
  /** The blocks are all that the object has for the task, so those between them are empty. */
  static ObjectRange of(
      StoredObject object, List<Block> blocks, @Nullable Supplier<List<ObjectRange>> originals) {
    IntSummaryStatistics partitions =
        blocks.stream().mapToInt(Block::partition).summaryStatistics();
    return new ObjectRange(
        object, partitions.getMin(), partitions.getMax() + 1, blocks.get(0), originals);
  }

  boolean isMerged() {
    return originals != null;
  }

  List<ObjectRange> replacements() {
    return Objects.requireNonNull(originals).get();
  }
}
