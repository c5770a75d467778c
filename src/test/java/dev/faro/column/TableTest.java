package dev.faro.column;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("kernel")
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
    long reserved = table.allocatedBytes();

    for (int copies = 2; copies <= 16; copies++) {
      Tables.append(rows, table, new int[copies * ROWS]);
    }

    // The small hash table that shares equal strings is not reserved.
    assertThat(table.allocatedBytes()).isBetween(reserved, reserved + reserved / 20);
  }

  @Test
  void columnsThatAreLongInTurnDoNotAddUp() {
    int columns = 60;
    int length = 2 << 20;
    StructType schema = new StructType();
    for (int i = 0; i < columns; i++) {
      schema = schema.add("c" + i, "binary");
    }
    Table table = Tables.empty(schema);

    for (int i = 0; i < columns; i++) {
      Object[] values = new Object[columns];
      values[i] = new byte[length];
      List<UnsafeRow> row = Tables.project(schema, List.of(new GenericInternalRow(values)));
      Tables.append(row, table, new int[1]);
      Tables.assertHolds(table, schema, row, "column " + i);
      assertThat(table.allocatedBytes()).isLessThan(7L * length);
      table.clear();
    }
  }

  @Test
  void columnsThatStayLongKeepTheirArrays() {
    StructType schema = StructType.fromDDL("c BINARY");
    Object[] values = {new byte[8 << 20]};
    Table table =
        Tables.of(schema, Tables.project(schema, List.of(new GenericInternalRow(values))));
    long before = table.allocatedBytes();

    table.clear();

    assertThat(table.allocatedBytes()).isEqualTo(before);
  }

  @Test
  void aNullStructTakesNoRoomForItsFields() {
    int fields = 90;
    StructType struct = new StructType();
    for (int i = 0; i < fields; i++) {
      struct = struct.add("f" + i, "long");
    }
    StructType schema = new StructType().add("slots", DataTypes.createArrayType(struct));
    Object[] slots = new Object[100_000];
    slots[777] = new GenericInternalRow(LongStream.range(0, fields).boxed().toArray());
    Object[] values = {new GenericArrayData(slots)};
    List<UnsafeRow> row = Tables.project(schema, List.of(new GenericInternalRow(values)));

    Table table = Tables.of(schema, row);

    Tables.assertHolds(table, schema, row, "mostly null");
    assertThat(table.allocatedBytes()).isLessThan(2L * row.get(0).getSizeInBytes());
  }
}
