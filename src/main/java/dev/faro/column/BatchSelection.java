package dev.faro.column;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Picks columns of a batch and drops the rows with a null in given columns, with no copy. */
public record BatchSelection(List<Integer> picked, List<Integer> notNull) implements Serializable {

  /** The result is valid for as long as the batch. */
  public ColumnarBatch of(ColumnarBatch batch) {
    int[] rows = null;
    int count = batch.numRows();
    for (int ordinal : notNull) {
      ColumnVector required = batch.column(ordinal);
      if (rows == null && hasNull(required, count)) {
        rows = IntStream.range(0, count).toArray();
      }
      count = rows == null ? count : dropNulls(required, rows, count);
    }
    ColumnVector[] columns = new ColumnVector[picked.size()];
    for (int i = 0; i < columns.length; i++) {
      ColumnVector whole = batch.column(picked.get(i));
      columns[i] = rows == null ? whole : new SomeRows(whole, rows, count);
    }
    return new ColumnarBatch(columns, count);
  }

  /** The vector's own answer is wrong for some of Spark's. */
  private static boolean hasNull(ColumnVector vector, int count) {
    for (int row = 0; row < count; row++) {
      if (vector.isNullAt(row)) {
        return true;
      }
    }
    return false;
  }

  private static int dropNulls(ColumnVector vector, int[] rows, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      rows[kept] = rows[i];
      kept += vector.isNullAt(rows[i]) ? 0 : 1;
    }
    return kept;
  }
}
