package dev.faro.column;

import dev.faro.shim.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Copies Spark's batches into a table. Flat columns are copied as runs. Nested ones go through
 * Spark's projection, since a vector's children can be reached only a value at a time.
 */
public final class BatchAppender {
  private final int fixedRowBytes;
  private final int[] flat;
  private final int[] nested;
  private final @Nullable UnsafeProjection nestedProjection;
  private final RowStage stage = new RowStage();
  private final Places spare = new Places();

  public BatchAppender(StructType schema) {
    StructField[] fields = schema.fields();
    fixedRowBytes = UnsafeLayout.fixedRowBytes(fields.length);
    flat = ordinals(fields, true);
    nested = ordinals(fields, false);
    List<Expression> references = new ArrayList<>();
    for (int ordinal : nested) {
      StructField field = fields[ordinal];
      references.add(new BoundReference(ordinal, field.dataType(), field.nullable()));
    }
    nestedProjection = nested.length == 0 ? null : UnsafeProjection.create(Scala.seq(references));
  }

  /**
   * Appends a run of rows, and puts their sizes as {@code UnsafeRow}s at the same positions of
   * {@code rowSizes}.
   */
  public void append(ColumnarBatch batch, int from, int count, Table table, int[] rowSizes) {
    int first = table.rows();
    if (batch instanceof ColumnSource source) {
      source.appendTo(table.columns(), from, count);
      table.addRows(count);
      table.measureRows(first, rowSizes, spare);
      return;
    }
    Arrays.fill(rowSizes, first, first + count, fixedRowBytes);
    if (nestedProjection != null) {
      Column[] columns =
          IntStream.of(nested).mapToObj(i -> table.columns[i]).toArray(Column[]::new);
      int counted = UnsafeLayout.fixedRowBytes(nested.length);
      for (int i = 0; i < count; i++) {
        UnsafeRow row = nestedProjection.apply(batch.getRow(from + i));
        rowSizes[first + i] += row.getSizeInBytes() - counted;
        stage(row, columns);
      }
      stage.drainTo(columns);
    }
    for (int ordinal : flat) {
      Column column = table.columns[ordinal];
      ((FlatColumn) column).append(batch.column(ordinal), from, count, table.scratch);
      column.addFieldSizes(first, count, rowSizes, first, spare);
    }
    table.addRows(count);
  }

  private void stage(UnsafeRow row, Column[] columns) {
    if (!stage.hasRoomFor(row)) {
      stage.drainTo(columns);
    }
    stage.add(row);
    if (stage.isFull()) {
      stage.drainTo(columns);
    }
  }

  private static int[] ordinals(StructField[] fields, boolean flat) {
    return IntStream.range(0, fields.length)
        .filter(i -> ColumnTypes.isFlat(fields[i].dataType()) == flat)
        .toArray();
  }
}
