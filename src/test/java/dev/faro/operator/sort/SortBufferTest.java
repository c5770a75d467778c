package dev.faro.operator.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.Table;
import dev.faro.shim.Scala;
import dev.faro.testing.RandomData;
import dev.faro.testing.RandomTypes;
import dev.faro.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.InterpretedOrdering;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order must be that of Spark's comparator, with ties left as they came. */
class SortBufferTest {
  @Test
  void randomKeysOfRandomSchemas() {
    for (int seed = 0; seed < 300; seed++) {
      RandomData data = new RandomData(seed);
      Random random = data.random();
      StructType schema = new StructType();
      List<DataType> types =
          Stream.of(RandomTypes.values())
              .flatMap(family -> family.leaves().stream())
              .filter(SortKey::supports)
              .toList();
      for (int field = random.nextInt(5); field >= 0; field--) {
        schema = schema.add("c" + field, data.oneOf(types));
      }
      List<SortKey> keys = new ArrayList<>();
      for (int key = random.nextInt(3); key >= 0; key--) {
        int ordinal = random.nextInt(schema.size());
        keys.add(
            new SortKey(
                ordinal,
                schema.apply(ordinal).dataType(),
                random.nextBoolean(),
                random.nextBoolean()));
      }
      assertSorts(
          schema, data.rows(schema, data.oneOf(List.of(1, 20, 300, 5000))), keys, "seed " + seed);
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
    assertSorts(schema, rows, List.of(new SortKey(0, DataTypes.StringType, descending, true)), "");
  }

  private static void assertSorts(
      StructType schema, List<InternalRow> input, List<SortKey> keys, String what) {
    List<UnsafeRow> rows = new ArrayList<>(Tables.project(schema, input));
    SortBuffer buffer = new SortBuffer();
    for (int from = 0; from < rows.size(); from += 700) {
      buffer.add(Tables.of(schema, rows.subList(from, Math.min(rows.size(), from + 700))));
    }
    buffer.sort(keys);

    rows.sort(
        new InterpretedOrdering(Scala.seq(keys.stream().map(SortBufferTest::inSpark).toList())));
    Table batch = Tables.empty(schema);
    int given = 0;
    for (; buffer.rows() > 0; given += batch.rows()) {
      buffer.gather(batch);
      Tables.assertHolds(
          batch, schema, rows.subList(given, given + batch.rows()), what + " by " + keys);
    }
    assertThat(given).isEqualTo(rows.size());
  }

  private static SortOrder inSpark(SortKey key) {
    return new SortOrder(
        new BoundReference(key.ordinal(), key.type(), true),
        key.descending() ? Descending$.MODULE$ : Ascending$.MODULE$,
        key.nullsFirst() ? NullsFirst$.MODULE$ : NullsLast$.MODULE$,
        Scala.seq(List.of()));
  }
}
