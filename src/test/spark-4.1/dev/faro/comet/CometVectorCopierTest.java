package dev.faro.comet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.faro.column.BatchAppender;
import dev.faro.column.Table;
import dev.faro.testing.Tables;
import java.util.List;
import java.util.stream.Stream;
import org.apache.comet.shaded.arrow.memory.RootAllocator;
import org.apache.comet.shaded.arrow.vector.BitVectorHelper;
import org.apache.comet.shaded.arrow.vector.IntVector;
import org.apache.comet.shaded.arrow.vector.VarCharVector;
import org.apache.comet.shaded.arrow.vector.complex.ListVector;
import org.apache.comet.shaded.arrow.vector.complex.impl.UnionListWriter;
import org.apache.comet.shaded.arrow.vector.dictionary.Dictionary;
import org.apache.comet.shaded.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.comet.shaded.arrow.vector.types.pojo.ArrowType;
import org.apache.comet.shaded.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.comet.shaded.arrow.vector.types.pojo.FieldType;
import org.apache.comet.vector.CometVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the Arrow layouts that Comet may produce, but that no query produces reliably. */
@Tag("comet")
class CometVectorCopierTest {
  private final RootAllocator allocator = new RootAllocator();

  @AfterEach
  void close() {
    allocator.close();
  }

  @Test
  void aDictionaryWithANullGivesItsValues() {
    DictionaryEncoding encoding = new DictionaryEncoding(7, false, null);
    try (VarCharVector values = new VarCharVector("values", allocator);
        IntVector codes =
            new IntVector(
                "c", new FieldType(true, new ArrowType.Int(32, true), encoding), allocator)) {
      values.setSafe(0, "left".getBytes(UTF_8));
      values.setSafe(2, "right".getBytes(UTF_8));
      values.setValueCount(3);
      codes.setSafe(0, 2);
      codes.setSafe(1, 1);
      codes.setSafe(3, 0);
      codes.setValueCount(4);
      CometVector vector =
          CometVector.getVector(codes, new MapDictionaryProvider(new Dictionary(values, encoding)));

      assertGives(
          vector,
          "c STRING",
          UTF8String.fromString("right"),
          null,
          null,
          UTF8String.fromString("left"));
    }
  }

  @Test
  void theElementsOfANullArrayAreLeftOut() {
    try (ListVector lists = ListVector.empty("c", allocator)) {
      UnionListWriter writer = lists.getWriter();
      for (int row = 0; row < 3; row++) {
        writer.startList();
        writer.writeInt(row);
        writer.endList();
      }
      lists.setValueCount(3);
      BitVectorHelper.unsetBit(lists.getValidityBuffer(), 1);

      assertGives(
          CometVector.getVector(lists, null),
          "c ARRAY<INT>",
          new GenericArrayData(new int[] {0}),
          null,
          new GenericArrayData(new int[] {2}));
    }
  }

  @Test
  void anotherTypeThanThePlansIsRefused() {
    try (IntVector ints = new IntVector("c", allocator)) {
      ints.setSafe(0, 1);
      ints.setValueCount(1);

      assertThatThrownBy(() -> assertGives(CometVector.getVector(ints, null), "c LONG", 1L))
          .hasMessageContaining(
              "Comet gave c: Int(32, true) where Spark's plan has c: Int(64, true)");
    }
  }

  private static void assertGives(CometVector vector, String column, Object... values) {
    StructType schema = StructType.fromDDL(column);
    ColumnarBatch batch =
        CometBatch.of(
            new ColumnarBatch(new ColumnVector[] {vector}, values.length),
            SharedTypes.arrowSchema(schema));
    Table table = Tables.empty(schema);
    new BatchAppender(schema, Integer.MAX_VALUE)
        .append(batch, 0, values.length, table, new int[values.length]);

    List<InternalRow> rows =
        Stream.of(values)
            .<InternalRow>map(value -> new GenericInternalRow(new Object[] {value}))
            .toList();
    Tables.assertHolds(table, schema, Tables.project(schema, rows), column);
  }
}
