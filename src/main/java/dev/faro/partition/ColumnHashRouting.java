package dev.faro.partition;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.faro.column.ByteEntries;
import dev.faro.column.BytesColumn;
import dev.faro.column.Column;
import dev.faro.column.ColumnTypes;
import dev.faro.column.IntColumn;
import dev.faro.column.LongColumn;
import dev.faro.column.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * Computes Spark's hash partitioning one key column at a time, for key types whose stored values
 * Spark hashes unchanged.
 */
record ColumnHashRouting(int partitions, List<Integer> keys) implements Routing, Router.ByColumns {
  private static final int SPARK_SEED = 42;

  // This leaves out floats and doubles, whose zeros and NaNs Spark normalizes, and strings with a
  // collation.
  private static final Set<DataType> HASHED_AS_STORED =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType,
          DataTypes.StringType,
          DataTypes.BinaryType);

  static boolean supports(DataType type) {
    return ColumnTypes.isLongDecimal(type) || HASHED_AS_STORED.contains(type);
  }

  @Override
  public Router newRouter(int mapIndex) {
    return this;
  }

  @Override
  public void assign(Table table, int from, int[] hashes) {
    int to = table.rows();
    Arrays.fill(hashes, from, to, SPARK_SEED);
    for (int key : keys) {
      Column column = table.columns().get(key);
      if (column instanceof IntColumn ints) {
        mix(ints, from, to, hashes);
      } else if (column instanceof LongColumn longs) {
        mix(longs, from, to, hashes);
      } else {
        mix((BytesColumn) column, from, to, hashes);
      }
    }
    for (int row = from; row < to; row++) {
      int remainder = hashes[row] % partitions;
      // This is pmod without a branch: add the divisor if the remainder is negative.
      hashes[row] = remainder + (partitions & (remainder >> 31));
    }
  }

  private static void mix(IntColumn column, int from, int to, int[] hashes) {
    int[] values = column.values();
    for (int row = from; row < to; row++) {
      if (!column.isNull(row)) {
        hashes[row] = Murmur3_x86_32.hashInt(values[row], hashes[row]);
      }
    }
  }

  private static void mix(LongColumn column, int from, int to, int[] hashes) {
    long[] values = column.values();
    for (int row = from; row < to; row++) {
      if (!column.isNull(row)) {
        hashes[row] = Murmur3_x86_32.hashLong(values[row], hashes[row]);
      }
    }
  }

  private static void mix(BytesColumn column, int from, int to, int[] hashes) {
    ByteEntries entries = column.entries();
    int[] ids = column.ids();
    for (int row = from; row < to; row++) {
      if (!column.isNull(row)) {
        long address = (long) BYTE_ARRAY_OFFSET + entries.offsets()[ids[row]];
        hashes[row] =
            Murmur3_x86_32.hashUnsafeBytes(
                entries.bytes(), address, entries.length(ids[row]), hashes[row]);
      }
    }
  }
}
