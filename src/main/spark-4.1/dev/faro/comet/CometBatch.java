package dev.faro.comet;

import dev.faro.column.Column;
import dev.faro.column.ColumnSource;
import dev.faro.encoding.arrow.RowSelection;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.comet.shaded.arrow.vector.types.pojo.Schema;
import org.apache.comet.vector.CometVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Wraps a batch from a Comet operator so that Faro's exchange can copy its Arrow buffers directly.
 * Comet still owns the batch, and releases it.
 */
final class CometBatch extends ColumnarBatch implements ColumnSource {
  private final List<CometVectorCopier> vectors = new ArrayList<>();

  private CometBatch(ColumnVector[] columns, int rows, Schema expected) {
    super(columns, rows);
    for (int i = 0; i < columns.length; i++) {
      CometVector column = (CometVector) columns[i];
      vectors.add(
          new CometVectorCopier(column.getValueVector(), expected.getFields().get(i), column));
    }
  }

  /**
   * Wraps a batch if all its vectors are Comet's. A few of Comet's operators pass on some of
   * Spark's vectors, and such a batch is returned unchanged.
   */
  static ColumnarBatch of(ColumnarBatch batch, Schema expected) {
    ColumnVector[] columns = new ColumnVector[batch.numCols()];
    Arrays.setAll(columns, batch::column);
    return Stream.of(columns).allMatch(CometVector.class::isInstance)
        ? new CometBatch(columns, batch.numRows(), expected)
        : batch;
  }

  @Override
  public void appendTo(List<Column> targets, int from, int count) {
    for (int i = 0; i < targets.size(); i++) {
      vectors.get(i).appendTo(targets.get(i), RowSelection.range(from, count));
    }
  }
}
