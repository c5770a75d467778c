package dev.faro.column;

import dev.faro.shim.Scala;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Copies the rows of Spark's {@code ColumnarBatch}es into a {@link Table}, Faro's own batch of
 * columns. Nested columns that {@link VectorCopier} cannot read go through Spark's projection.
 */
public final class BatchAppender {
  /** More than any row has, and small enough to be added to a size. */
  private static final long UNLIMITED = Long.MAX_VALUE / 2;

  private final long maxBytes;
  private final StructField[] fields;
  private final int[] flat;
  private final int[] nested;
  private final boolean hasFlatLeaves;
  private final RowStage stage = new RowStage();
  private final Places spare = new Places();
  private @Nullable UnsafeProjection nestedProjection;
  private int[] everyRow = {};

  /** One column may spend the whole budget on rows for which a later column then has no room. */
  private int rowsThatFit = Integer.MAX_VALUE;

  /** One call copies about {@code maxBytes} of values, and at least one row. */
  public BatchAppender(StructType schema, long maxBytes) {
    this.maxBytes = maxBytes;
    fields = schema.fields();
    flat = ordinals(true);
    nested = ordinals(false);
    hasFlatLeaves = ColumnTypes.hasFlatLeaves(schema);
  }

  /** Appends up to {@code count} rows, and returns how many. */
  public int append(ColumnarBatch batch, int from, int count, Table table) {
    int taken = count;
    if (batch instanceof ColumnSource source) {
      source.appendTo(table.columns(), from, count);
    } else {
      taken = appendWithinBudget(batch, from, count, table);
    }
    table.addRows(taken);
    return taken;
  }

  /** Also puts their sizes as {@code UnsafeRow}s in the same positions of {@code rowSizes}. */
  public int append(ColumnarBatch batch, int from, int count, Table table, int[] rowSizes) {
    int first = table.rows();
    int taken = append(batch, from, count, table);
    table.measureRows(first, rowSizes, spare);
    return taken;
  }

  /** Does the same for one of Faro's own batches. */
  public int append(Table batch, int from, int count, Table table, int[] rowSizes) {
    int first = table.rows();
    int taken = 0;
    for (long room = maxBytes; taken < count && room >= 0; room -= rowSizes[first + taken++]) {
      if (taken % Places.CAPACITY == 0) {
        int run = Math.min(Places.CAPACITY, count - taken);
        StructColumn.measureRows(batch.columns, from + taken, run, rowSizes, first + taken, spare);
      }
    }
    table.appendRange(batch, from, taken, /* shared= */ true);
    return taken;
  }

  private int appendWithinBudget(ColumnarBatch batch, int from, int count, Table table) {
    long fixedRows = Math.max(1, maxBytes / VectorCopier.fixedBytesOf(table.columns()));
    int wanted = (int) Math.min(Math.min(count, rowsThatFit), fixedRows);
    VectorCopier copier = new VectorCopier(maxBytes, table.scratch);
    int taken = appendVectors(batch, from, wanted, table, copier);
    if (taken < wanted) {
      rowsThatFit = Math.max(1, wanted / 2);
    } else if (taken == rowsThatFit && copier.room() > maxBytes / 2) {
      rowsThatFit *= 2;
    }
    return taken > 0
        ? taken
        : appendVectors(batch, from, 1, table, new VectorCopier(UNLIMITED, table.scratch));
  }

  private int appendVectors(
      ColumnarBatch batch, int from, int count, Table table, VectorCopier copier) {
    if (everyRow.length < batch.numRows()) {
      everyRow = IntStream.range(0, batch.numRows()).toArray();
    }
    int taken = copy(flat, batch, from, count, table, copier);
    boolean asVectors =
        hasFlatLeaves
            && IntStream.of(nested)
                .mapToObj(batch::column)
                .map(SomeRows::whole)
                .allMatch(VectorCopier::canCopyNested);
    taken =
        asVectors
            ? copy(nested, batch, from, taken, table, copier)
            : projectNested(batch, from, taken, table);
    // A later column may have had room for fewer rows than an earlier one.
    for (Column column : table.columns) {
      column.truncate(table.rows() + taken);
    }
    return taken;
  }

  private int copy(
      int[] ordinals, ColumnarBatch batch, int from, int count, Table table, VectorCopier copier) {
    int taken = count;
    for (int ordinal : ordinals) {
      ColumnVector vector = batch.column(ordinal);
      int[] rows = vector instanceof SomeRows some ? some.rows() : everyRow;
      taken = copier.append(table.columns[ordinal], SomeRows.whole(vector), rows, from, taken);
    }
    return taken;
  }

  private int projectNested(ColumnarBatch batch, int from, int count, Table table) {
    if (nestedProjection == null) {
      nestedProjection =
          UnsafeProjection.create(
              Scala.<Expression>seq(
                  IntStream.of(nested)
                      .mapToObj(
                          i -> new BoundReference(i, fields[i].dataType(), fields[i].nullable()))
                      .toList()));
    }
    Table columns = table.select(IntStream.of(nested).boxed().toList());
    int taken = 0;
    for (long room = maxBytes; taken < count && room >= 0; taken++) {
      UnsafeRow row = nestedProjection.apply(batch.getRow(from + taken));
      room -= row.getSizeInBytes();
      stage.addTo(columns, row);
    }
    stage.drainTo(columns);
    return taken;
  }

  private int[] ordinals(boolean ofFlat) {
    return IntStream.range(0, fields.length)
        .filter(i -> ColumnTypes.isFlat(fields[i].dataType()) == ofFlat)
        .toArray();
  }
}
