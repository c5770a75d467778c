package dev.faro.operator.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import dev.faro.testing.RandomData;
import dev.faro.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order must be that of Spark's comparator, with ties left as they came. */
@Tag("kernel")
class SortBufferTest {
  @Test
  void randomKeysOfRandomSchemas() {
    for (int seed = 0; seed < 300; seed++) {
      RandomData data = new RandomData(seed);
      SortOrders order = SortOrders.random(data);
      int rows = data.oneOf(List.of(1, 20, 300, 5000));
      assertSorts(order, data.rows(order.schema, rows), "seed " + seed);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stringsThatDifferOnlyInLengthOrLate(boolean descending) {
    StructType schema = StructType.fromDDL("text string, arrival int");
    List<InternalRow> rows = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      String text =
          List.of("\0", "a", "é").get(i % 3).repeat(i * 7 % 600) + (i % 5 == 0 ? "b" : "");
      rows.add(
          new GenericInternalRow(
              new Object[] {UTF8String.fromString(i % 1000 == 0 ? "x".repeat(1 << 20) : text), i}));
    }
    SortKey key = new SortKey(0, KeyEncoder.BYTES, descending, true);
    assertSorts(new SortOrders(schema, List.of(key)), rows, "");
  }

  /** Each batch has a fixed cost, so small ones make the whole sort slow. */
  @Test
  void aLongValueIsABatchOfItsOwnAndEndsOneOtherEarly() {
    StructType schema = StructType.fromDDL("key int, text binary");
    List<InternalRow> rows = new ArrayList<>();
    for (int i = 0; i < 20_480; i++) {
      byte[] text = new byte[i % 4096 == 7 ? 5 << 20 : 1];
      rows.add(new GenericInternalRow(new Object[] {i * 7919 % 20_480, text}));
    }
    SortKey key = new SortKey(0, KeyEncoder.INT, false, true);

    int batches = assertSorts(new SortOrders(schema, List.of(key)), rows, "");

    assertThat(batches).isLessThanOrEqualTo(20_480 / Selection.CAPACITY + 2 * 5);
  }

  /** Returns the number of batches in which the rows came out. */
  private static int assertSorts(SortOrders order, List<InternalRow> input, String what) {
    List<UnsafeRow> rows = Tables.project(order.schema, input);
    Table spare = Tables.empty(order.schema);
    SortBuffer buffer = new SortBuffer(spare.types(), order.keys, null);
    for (int from = 0; from < rows.size(); from += 700) {
      Table batch = Tables.of(order.schema, rows.subList(from, Math.min(rows.size(), from + 700)));
      Tables.forEachPage(batch, (start, end) -> buffer.addPage(batch, start, end));
    }
    buffer.sort();

    List<UnsafeRow> expected = order.sortedBySpark(rows);
    int given = 0;
    int batches = 0;
    for (; buffer.rows() > 0; batches++) {
      Table batch = buffer.drain(spare);
      Tables.assertHolds(
          batch,
          order.schema,
          expected.subList(given, given + batch.rows()),
          what + " by " + order.keys);
      given += batch.rows();
    }
    assertThat(given).isEqualTo(rows.size());
    return batches;
  }
}
