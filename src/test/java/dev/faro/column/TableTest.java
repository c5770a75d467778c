package dev.faro.column;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TableTest {
  private static final int ROWS = 200;

  static LongStream seeds() {
    return LongStream.range(0, 20);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsItsRowsWhenLaterOnesAreUnlikeThoseItReservedFor(long seed) {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(RandomTypes.ALL, 5);
    Table table = Tables.empty(schema);
    List<UnsafeRow> all = new ArrayList<>();
    for (double factor : new double[] {2.5, 0.5, 1.1, 4}) {
      // Each call draws new shapes and null densities.
      List<UnsafeRow> rows = Tables.project(schema, data.rows(schema, ROWS));
      all.addAll(rows);
      Tables.append(rows, table, new int[all.size()]);
      table.reserve(factor);
    }
    Tables.assertHolds(table, schema, all, "seed " + seed);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void hardlyGrowsWithinWhatItReserved(long seed) {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(RandomTypes.ALL, 5);
    List<UnsafeRow> rows = Tables.project(schema, data.rows(schema, ROWS));
    Table table = Tables.of(schema, rows);
    table.reserve(16);
    long reserved = allocatedBytes(table);

    for (int copies = 2; copies <= 16; copies++) {
      Tables.append(rows, table, new int[copies * ROWS]);
    }

    // The small hash table that shares equal strings is not reserved.
    assertThat(allocatedBytes(table)).isBetween(reserved, reserved + reserved / 20);
  }

  private static long allocatedBytes(Table table) {
    return table.columns().stream().mapToLong(Column::allocatedBytes).sum();
  }
}
