package dev.faro.operator.sort;

import dev.faro.column.Table;
import dev.faro.operator.key.SortKey;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/**
 * The step of a sort whose reader copies each group to the heap without reserving memory, as {@code
 * collect_list} does. It has the sort spill before a large group is held twice.
 */
public final class CopiedGroups implements GroupStep {
  private static final long LARGE_GROUP_BYTES = Thresholds.of(16 << 20, 4 << 10);

  private final AdjacentKeys adjacent;
  private final int keys;

  /** The size of the latest batches, as long as all their rows have been of one group. */
  private long groupBytes;

  public CopiedGroups(List<DataType> types, List<SortKey> keys) {
    this.adjacent = new AdjacentKeys(types, keys);
    this.keys = keys.size();
  }

  @Override
  public Table reduce(Table sorted, boolean last) {
    boolean continues = Arrays.stream(adjacent.countEqualKeys(sorted)).allMatch(n -> n == keys);
    // The reader copies a string for each row, though the rows of a batch may share it.
    groupBytes =
        continues ? groupBytes + Arrays.stream(sorted.gatheredRowBytes()).asLongStream().sum() : 0;
    return sorted;
  }

  @Override
  public boolean needsRoom() {
    return groupBytes > LARGE_GROUP_BYTES;
  }

  @Override
  public long heapBytes() {
    return adjacent.heapBytes();
  }
}
