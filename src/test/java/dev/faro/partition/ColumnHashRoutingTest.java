package dev.faro.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.BatchAppender;
import dev.faro.column.Table;
import dev.faro.shim.Scala;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import dev.faro.testing.Vectors;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests that Faro and Spark give each key the same partition, without which the two sides of a join
 * would not match.
 */
@Tag("every-line")
@Tag("kernel")
class ColumnHashRoutingTest {
  private static final List<DataType> KEY_TYPES =
      RandomTypes.ALL.leaves().stream().filter(ColumnHashRouting::supports).toList();
  private static final List<Integer> PARTITIONS =
      List.of(1, 2, 7, 200, 2048, Routings.MAX_PARTITIONS);

  static List<DataType> keyTypes() {
    return KEY_TYPES;
  }

  static LongStream seeds() {
    return LongStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("keyTypes")
  void oneKey(DataType type) {
    assertAgreesWithSpark(
        0, new StructType().add("key", type), List.of(0), Routings.MAX_PARTITIONS - 1);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void severalKeysInAnyOrder(long seed) {
    RandomData data = new RandomData(seed);
    StructType schema = new StructType();
    for (int i = 0; i < 5; i++) {
      schema = schema.add("c" + i, data.oneOf(KEY_TYPES));
    }
    List<Integer> keys = data.random().ints(2 + data.random().nextInt(4), 0, 5).boxed().toList();
    assertAgreesWithSpark(seed, schema, keys, data.oneOf(PARTITIONS));
  }

  @Test
  void leavesToSparkTheKeysThatItDoesNotHashAsStored() {
    assertThat(List.of(DataTypes.FloatType, DataTypes.DoubleType, new DecimalType(19, 0)))
        .noneMatch(ColumnHashRouting::supports);
    assertThat(KEY_TYPES)
        .contains(DataTypes.LongType, DataTypes.StringType, new DecimalType(18, 4));
  }

  private static void assertAgreesWithSpark(
      long seed, StructType schema, List<Integer> keys, int partitions) {
    List<Expression> references =
        keys.stream()
            .<Expression>map(key -> new BoundReference(key, schema.fields()[key].dataType(), true))
            .toList();
    Expression sparks =
        new HashPartitioning(Scala.seq(references), partitions).partitionIdExpression();
    Router.ByColumns router =
        (Router.ByColumns) new ColumnHashRouting(partitions, keys).newRouter(0);
    RandomData data = new RandomData(seed);
    int runs = 20;
    int runRows = 40;
    int[] expected = new int[runs * runRows];
    int[] actual = new int[expected.length];
    int[] sizes = new int[expected.length];
    Table table = Tables.empty(schema);
    for (int run = 0; run < runs; run++) {
      List<InternalRow> rows = data.rows(schema, runRows);
      int first = table.rows();
      if (run % 2 == 0) {
        Tables.append(Tables.project(schema, rows), table, sizes);
      } else {
        try (ColumnarBatch batch = Vectors.DICTIONARY.batch(schema, rows)) {
          new BatchAppender(schema, Integer.MAX_VALUE).append(batch, 0, runRows, table, sizes);
        }
      }
      router.assign(table, first, actual);
      for (int i = 0; i < runRows; i++) {
        expected[first + i] = (Integer) sparks.eval(rows.get(i));
      }
    }
    assertThat(actual)
        .as("seed %d, keys %s of %s", seed, keys, schema.catalogString())
        .isEqualTo(expected);
  }
}
