package dev.faro.partition;

import dev.faro.column.Column;
import dev.faro.column.ColumnTypes;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * Computes Spark's range partitioning directly on a column, for a single sort key that is stored as
 * an int or a long. A row's partition is the number of range bounds that sort before its key.
 */
final class ColumnRangeRouting implements Routing, Router.ByColumns {
  private static final long serialVersionUID = 1L;

  private static final Set<DataType> INTS = Set.of(DataTypes.IntegerType, DataTypes.DateType);
  private static final Set<DataType> LONGS =
      Set.of(DataTypes.LongType, DataTypes.TimestampType, DataTypes.TimestampNTZType);

  private final int key;
  private final int partitions;

  /** All ones for a descending key, and otherwise zero. XOR with it makes the key ascending. */
  private final long descendingMask;

  /** The range bounds that are not null, followed by a sentinel that no key exceeds. */
  private final long[] bounds;

  private final int firstPartition;
  private final int partitionOfNull;

  ColumnRangeRouting(SortOrder order, List<InternalRow> sampled) {
    key = ((BoundReference) order.child()).ordinal();
    partitions = sampled.size() + 1;
    descendingMask = order.isAscending() ? 0 : -1;
    long[] present =
        sampled.stream()
            .filter(bound -> !bound.isNullAt(0))
            .mapToLong(bound -> storedValue(bound, order.dataType()) ^ descendingMask)
            .toArray();
    bounds = Arrays.copyOf(present, present.length + 1);
    bounds[present.length] = Long.MAX_VALUE;
    boolean nullsFirst = order.nullOrdering() instanceof NullsFirst$;
    firstPartition = nullsFirst ? sampled.size() - present.length : 0;
    partitionOfNull = nullsFirst ? 0 : present.length;
  }

  static boolean supports(List<SortOrder> order) {
    if (order.size() != 1 || !(order.get(0).child() instanceof BoundReference column)) {
      return false;
    }
    DataType type = column.dataType();
    return ColumnTypes.isLongDecimal(type) || INTS.contains(type) || LONGS.contains(type);
  }

  @Override
  public int partitions() {
    return partitions;
  }

  @Override
  public Router newRouter(int mapIndex) {
    return this;
  }

  @Override
  public void assign(Table table, int from, int[] assigned) {
    Column column = table.columns().get(key);
    for (int row = from; row < table.rows(); row++) {
      long value =
          column instanceof IntColumn ints
              ? ints.values()[row]
              : ((LongColumn) column).values()[row];
      assigned[row] =
          column.isNull(row)
              ? partitionOfNull
              : firstPartition + boundsBelow(value ^ descendingMask);
    }
  }

  /**
   * Counts the bounds below a value, with a branch-free binary search that avoids mispredictions.
   */
  private int boundsBelow(long value) {
    int first = 0;
    for (int left = bounds.length; left > 1; left -= left >>> 1) {
      int middle = first + (left >>> 1);
      first = bounds[middle - 1] < value ? middle : first;
    }
    return first;
  }

  private static long storedValue(InternalRow bound, DataType type) {
    if (type instanceof DecimalType decimal) {
      return bound.getDecimal(0, decimal.precision(), decimal.scale()).toUnscaledLong();
    }
    return INTS.contains(type) ? bound.getInt(0) : bound.getLong(0);
  }
}
