package dev.faro.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.faro.column.BatchView;
import dev.faro.column.ColumnTypes;
import dev.faro.column.PagedTable;
import dev.faro.column.RowCursor;
import dev.faro.column.RowStage;
import dev.faro.column.Table;
import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Puts rows into Faro's tables, and checks them against Spark's own projection. */
public final class Tables {
  private Tables() {}

  public static Table empty(StructType schema) {
    return new Table(Stream.of(schema.fields()).map(StructField::dataType).toList());
  }

  public static Table of(StructType schema, List<UnsafeRow> rows) {
    Table table = empty(schema);
    append(rows, table, new int[rows.size()]);
    return table;
  }

  public static void append(List<UnsafeRow> rows, Table table, int[] rowSizes) {
    RowStage stage = new RowStage();
    for (UnsafeRow row : rows) {
      if (!stage.hasRoomFor(row)) {
        stage.drainTo(table, rowSizes);
      }
      stage.add(row);
      if (stage.isFull()) {
        stage.drainTo(table, rowSizes);
      }
    }
    stage.drainTo(table, rowSizes);
  }

  public static List<UnsafeRow> project(StructType schema, List<InternalRow> rows) {
    List<Expression> fields = new ArrayList<>();
    for (StructField field : schema.fields()) {
      fields.add(new BoundReference(fields.size(), field.dataType(), field.nullable()));
    }
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(fields));
    List<UnsafeRow> projected = new ArrayList<>();
    for (InternalRow row : rows) {
      UnsafeRow reused = projection.apply(row);
      projected.add(reused.copy());
      // Spark skips the 16 bytes of a null calendar interval, which would keep this row's bytes.
      Arrays.fill((byte[]) reused.getBaseObject(), 0, reused.getSizeInBytes(), (byte) 0);
    }
    return projected;
  }

  /** The rows must be these byte for byte, and a flat table's vectors must hold the same values. */
  public static void assertHolds(
      Table table, StructType schema, List<UnsafeRow> expected, String what) {
    assertThat(table.rows()).as(what).isEqualTo(expected.size());
    RowCursor cursor = new RowCursor(schema.size());
    for (int i = 0; i < expected.size(); i++) {
      UnsafeRow actual = cursor.next(table);
      if (!actual.equals(expected.get(i))) {
        assertThat(actual.getBytes())
            .as("%s, row %d: %s", what, i, ValueText.of(expected.get(i), schema))
            .isEqualTo(expected.get(i).getBytes());
      }
    }
    if (table.types().stream().allMatch(ColumnTypes::isFlat)) {
      assertThat(ValueText.of(BatchView.of(table), schema))
          .as(what)
          .isEqualTo(ValueText.of(expected, schema));
    }
  }

  /** Calls the function with the first row and the end of each page that a sort would make. */
  public static void forEachPage(Table batch, BiConsumer<Integer, Integer> page) {
    int from = 0;
    for (int to : PagedTable.pageEnds(batch)) {
      page.accept(from, to);
      from = to;
    }
  }
}
