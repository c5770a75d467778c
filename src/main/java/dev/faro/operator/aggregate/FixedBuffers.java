package dev.faro.operator.aggregate;

import dev.faro.column.Table;
import dev.faro.operator.key.RowEncoder;
import dev.faro.operator.key.RowLayout;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.jspecify.annotations.Nullable;

/**
 * Merges the buffers of fixed width, such as those of {@code count} and {@code sum}, of the groups
 * of a sorted batch. Spark's own expressions merge a group's rows one by one, in their order.
 */
final class FixedBuffers {
  private final BufferMerge merge;
  private final List<Integer> columns;
  private final RowLayout layout;
  private final BufferPair pair;
  private @Nullable MutableProjection projection;

  /**
   * @param merge it has no keys
   * @param columns where its buffers are in a row
   */
  FixedBuffers(BufferMerge merge, List<Integer> columns) {
    this.merge = merge;
    this.columns = columns;
    this.layout = new RowLayout(merge.types(), 0);
    this.pair = new BufferPair(layout);
  }

  /** Returns the merged buffers of every group, as words. */
  long[] merge(GroupedRows rows, Table open, Table batch) {
    int width = layout.width();
    long[] input = encode(batch);
    long[] merged = new long[rows.groups() * width];
    for (int group = 0; !columns.isEmpty() && group < rows.groups(); group++) {
      int first = rows.start(group);
      long[] source = first == GroupedRows.OPEN_GROUP ? encode(open) : input;
      System.arraycopy(source, GroupedRows.positionOf(first) * width, merged, group * width, width);
      for (int row = first + 1; row < rows.start(group + 1); row++) {
        if (projection == null) {
          projection = merge.compile(pair);
        }
        pair.pointTo(merged, group * width, input, row * width);
        projection.apply(pair);
      }
    }
    return merged;
  }

  /** Appends a range of the merged groups to their columns of a table. */
  void copy(long[] merged, int fromGroup, int toGroup, Table target) {
    RowEncoder.decode(
        layout,
        merged,
        fromGroup * layout.width(),
        toGroup - fromGroup,
        (id, entries) -> noStrings(),
        target.select(columns));
  }

  private long[] encode(Table table) {
    long[] words = new long[table.rows() * layout.width()];
    new RowEncoder(layout, table.select(columns), (entries, wanted, count, ids) -> noStrings())
        .encode(0, table.rows(), words);
    return words;
  }

  private static int noStrings() {
    throw new IllegalStateException("A buffer of fixed width holds no string");
  }
}
