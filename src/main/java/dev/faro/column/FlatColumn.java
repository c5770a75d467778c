package dev.faro.column;

import org.apache.spark.sql.vectorized.ColumnVector;

/** A column of fixed width that can be filled straight from one of Spark's vectors. */
interface FlatColumn {
  /**
   * Copies the rows of a vector that a range of {@code rows} lists. Every row is asked whether it
   * is null, since {@code hasNull} is wrong for some of Spark's vectors.
   */
  void append(ColumnVector vector, int[] rows, int from, int count);
}
