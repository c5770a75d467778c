package dev.faro.partition;

import dev.faro.column.RowStage;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.util.Thresholds;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * Computes Spark's range partitioning directly on key columns. A row's partition is the number of
 * range bounds that sort before its keys.
 *
 * @param bounds rows of the keys alone, in order
 */
record ColumnRangeRouting(List<SortKey> keys, List<DataType> types, List<InternalRow> bounds)
    implements Routing {
  private static final int BOUNDS = 0;
  private static final int ROWS = 1;
  private static final long MAX_BOUNDS_BYTES = Thresholds.of(2 << 20, 256);

  /** The order must be bound to the input's columns. */
  static ColumnRangeRouting of(List<SortOrder> order, List<InternalRow> bounds) {
    return new ColumnRangeRouting(
        order.stream().map(SortKey::of).toList(),
        order.stream().map(SortOrder::dataType).toList(),
        bounds);
  }

  static boolean supports(List<SortOrder> order) {
    return !order.isEmpty()
        && order.stream()
            .allMatch(
                key ->
                    key.child() instanceof BoundReference && KeyEncoder.supports(key.dataType()));
  }

  /** Each task copies the bounds into columns, and reserves no memory for them. */
  static boolean canCopy(List<InternalRow> bounds) {
    return bounds.stream().mapToLong(bound -> ((UnsafeRow) bound).getSizeInBytes()).sum()
        <= MAX_BOUNDS_BYTES;
  }

  @Override
  public int partitions() {
    return bounds.size() + 1;
  }

  @Override
  public Router newRouter(int mapIndex) {
    return new Search();
  }

  private final class Search implements Router.ByColumns {
    private final List<Integer> ordinals = keys.stream().map(SortKey::ordinal).toList();
    private final TablePages pages = new TablePages(types);
    private final Table rows = new Table(types);

    /** The prefix of each bound, and then a sentinel that no prefix exceeds. */
    private final long[] prefixes = new long[bounds.size() + 1];

    /** For each bound, the first later one with another prefix. */
    private final int[] tieEnds = new int[prefixes.length];

    Search() {
      Table table = new Table(types);
      RowStage stage = new RowStage();
      bounds.forEach(bound -> stage.addTo(table, (UnsafeRow) bound));
      stage.drainTo(table);
      pages.setUnmeasured(BOUNDS, table);
      int last = bounds.size();
      prefixes[last] = Long.MAX_VALUE;
      tieEnds[last] = last;
      for (int bound = last - 1; bound >= 0; bound--) {
        prefixes[bound] = keys.get(0).prefix(pages.column(0), BOUNDS, bound);
        tieEnds[bound] = prefixes[bound] == prefixes[bound + 1] ? tieEnds[bound + 1] : bound + 1;
      }
    }

    @Override
    public void assign(Table table, int from, int[] assigned) {
      rows.appendRange(table.select(ordinals), from, table.rows() - from);
      pages.setUnmeasured(ROWS, rows);
      SortKey first = keys.get(0);
      for (int row = 0; row < rows.rows(); row++) {
        long prefix = first.prefix(pages.column(0), ROWS, row);
        int low = prefixesBelow(prefix);
        int high = prefixes[low] == prefix ? tieEnds[low] : low;
        while (low < high) {
          int middle = (low + high) >>> 1;
          if (precedes(middle, row)) {
            low = middle + 1;
          } else {
            high = middle;
          }
        }
        assigned[from + row] = low;
      }
      rows.clearKeeping(TablePages.GATHER_BYTES);
      pages.setUnmeasured(ROWS, rows);
    }

    /** A binary search without branches, which a processor could not predict. */
    private int prefixesBelow(long prefix) {
      int first = 0;
      for (int left = prefixes.length; left > 1; left -= left >>> 1) {
        int middle = first + (left >>> 1);
        first = prefixes[middle - 1] < prefix ? middle : first;
      }
      return first;
    }

    private boolean precedes(int bound, int row) {
      int order = 0;
      for (int key = 0; order == 0 && key < keys.size(); key++) {
        order = keys.get(key).compare(pages.column(key), BOUNDS, bound, ROWS, row);
      }
      return order < 0;
    }
  }
}
