package dev.faro.operator;

import dev.faro.column.BatchAppender;
import dev.faro.column.Table;
import dev.faro.util.Thresholds;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Copies Spark's columnar batches, as a scan gives them, into Faro's own. */
public final class TablesFromBatches implements TableStream {
  private static final long MAX_BYTES = Thresholds.of(4 << 20, 1024);
  private static final int MAX_ROWS = Thresholds.of(4096, 20);

  private record Conversion(Iterator<ColumnarBatch> batches, BatchAppender appender, Table table) {}

  private @Nullable Conversion conversion;
  private @Nullable ColumnarBatch batch;
  private int nextRow;

  public TablesFromBatches(Iterator<ColumnarBatch> batches, StructType schema) {
    List<DataType> types = Stream.of(schema.fields()).map(StructField::dataType).toList();
    this.conversion =
        new Conversion(batches, new BatchAppender(schema, MAX_BYTES), new Table(types));
  }

  @Override
  public @Nullable Table next() {
    Conversion open = conversion;
    ColumnarBatch source = batch;
    while (open != null && (source == null || nextRow == source.numRows())) {
      if (!open.batches.hasNext()) {
        close();
        return null;
      }
      source = open.batches.next();
      nextRow = 0;
    }
    if (open == null || source == null) {
      return null;
    }
    batch = source;
    open.table.clear();
    nextRow +=
        open.appender.append(
            source, nextRow, Math.min(MAX_ROWS, source.numRows() - nextRow), open.table);
    return open.table;
  }

  @Override
  public void close() {
    conversion = null;
    batch = null;
  }
}
