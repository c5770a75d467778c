package dev.faro.partition;

import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The rows from which range partitioning samples its bounds.
 *
 * @param columns those of the rows, which include all that the keys refer to
 */
public record RangeSample(RDD<InternalRow> rows, List<Attribute> columns) {
  /** Takes the rows from batches of these columns, of which it copies only those of the keys. */
  public static RangeSample ofBatches(
      RDD<ColumnarBatch> batches, List<Attribute> columns, AttributeSet referenced) {
    KeyColumns keys = KeyColumns.of(referenced, columns);
    return new RangeSample(keys.copiedFrom(batches), keys.among(columns));
  }
}
