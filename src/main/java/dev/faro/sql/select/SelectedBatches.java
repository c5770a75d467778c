package dev.faro.sql.select;

import dev.faro.column.BatchSelection;
import dev.faro.shim.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.faro.BatchSelector;
import org.apache.spark.sql.faro.FaroSelectExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function1;
import scala.collection.Iterator;

/**
 * Executes {@link FaroSelectExec}: picks columns from each batch, and hides the rows with null
 * keys.
 */
record SelectedBatches() implements BatchSelector {
  @Override
  public RDD<ColumnarBatch> select(FaroSelectExec node, RDD<ColumnarBatch> scanned) {
    List<ExprId> input = Scala.list(node.child().output()).stream().map(Attribute::exprId).toList();
    BatchSelection selection =
        new BatchSelection(
            ordinals(Scala.list(node.output()), input),
            ordinals(Scala.list(node.notNull()), input));
    return scanned.mapPartitionsInternal(
        new Selecting(selection, node.longMetric("numOutputRows")),
        false,
        Scala.tag(ColumnarBatch.class));
  }

  private static List<Integer> ordinals(List<Attribute> columns, List<ExprId> input) {
    return columns.stream().map(column -> input.indexOf(column.exprId())).toList();
  }

  private record Selecting(BatchSelection selection, SQLMetric rows)
      implements Function1<Iterator<ColumnarBatch>, Iterator<ColumnarBatch>>, Serializable {
    @Override
    public Iterator<ColumnarBatch> apply(Iterator<ColumnarBatch> batches) {
      return batches.map(
          batch -> {
            ColumnarBatch selected = selection.of(batch);
            rows.add(selected.numRows());
            return selected;
          });
    }
  }
}
