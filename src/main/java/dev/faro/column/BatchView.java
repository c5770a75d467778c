package dev.faro.column;

import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Presents a {@link Table} of {@linkplain ColumnTypes#isFlat flat} columns to Spark as a {@code
 * ColumnarBatch}, with no copy.
 */
public final class BatchView {
  private BatchView() {}

  /** The result is valid until the table changes. */
  public static ColumnarBatch of(Table table) {
    ColumnVector[] vectors = new ColumnVector[table.columns.length];
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = new FlatVector(table.types().get(i), table.columns[i]);
    }
    return new ColumnarBatch(vectors, table.rows());
  }
}
