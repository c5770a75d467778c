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
 * Copies the rows of Spark's {@code ColumnarBatch}es into a {@link Table}, Faro's own batch of
 * columns. Flat columns are copied as runs. Nested ones go through Spark's projection, since a
 * vector's children can be reached only a value at a time.
 */
public final class BatchAppender {
  private final long maxBytes;
  private final int fixedRowBytes;
  private final int[] flat;
  private final int[] nested;
  private final @Nullable UnsafeProjection nestedProjection;
  private final RowStage stage = new RowStage();
  private final Places spare = new Places();

  /** One call copies about {@code maxBytes} of values that vary in length, and at least one row. */
  public BatchAppender(StructType schema, long maxBytes) {
    this.maxBytes = maxBytes;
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
   * Appends up to {@code count} rows, and returns how many. Their sizes as {@code UnsafeRow}s go to
   * the same positions of {@code rowSizes}.
   */
  public int append(ColumnarBatch batch, int from, int count, Table table, int[] rowSizes) {
    int first = table.rows();
    if (batch instanceof ColumnSource source) {
      source.appendTo(table.columns(), from, count);
      table.addRows(count);
      table.measureRows(first, rowSizes, spare);
      return count;
    }
    Arrays.fill(rowSizes, first, first + count, fixedRowBytes);
    // Text comes first, because it alone can give back the rows that a later column leaves out.
    int taken = appendNested(batch, from, appendText(batch, from, count, table), table, rowSizes);
    for (int ordinal : flat) {
      Column column = table.columns[ordinal];
      if (column instanceof FlatColumn fixed) {
        fixed.append(batch.column(ordinal), from, taken, table.scratch);
      } else {
        column.truncate(first + taken);
      }
      column.addFieldSizes(first, taken, rowSizes, first, spare);
    }
    table.addRows(taken);
    return taken;
  }

  private int appendText(ColumnarBatch batch, int from, int count, Table table) {
    int taken = count;
    long room = maxBytes;
    for (int ordinal : flat) {
      if (table.columns[ordinal] instanceof BytesColumn text) {
        long before = text.entries().usedBytes();
        taken = text.append(batch.column(ordinal), from, taken, room, table.scratch);
        room = Math.max(0, room - (text.entries().usedBytes() - before));
      }
    }
    return taken;
  }

  private int appendNested(ColumnarBatch batch, int from, int count, Table table, int[] rowSizes) {
    if (nestedProjection == null) {
      return count;
    }
    Column[] columns = IntStream.of(nested).mapToObj(i -> table.columns[i]).toArray(Column[]::new);
    int counted = UnsafeLayout.fixedRowBytes(nested.length);
    int taken = 0;
    for (long room = maxBytes; taken < count && room >= 0; taken++) {
      UnsafeRow row = nestedProjection.apply(batch.getRow(from + taken));
      rowSizes[table.rows() + taken] += row.getSizeInBytes() - counted;
      room -= row.getSizeInBytes();
      stage(row, columns);
    }
    stage.drainTo(columns);
    return taken;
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
