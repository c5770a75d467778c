package dev.faro.operator;

import dev.faro.column.RowStage;
import dev.faro.column.Table;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Copies Spark's rows into Faro's columnar batches, for an operator whose child gives nothing but
 * rows.
 */
public final class TablesFromRows implements TableStream {
  private record Conversion(
      Iterator<InternalRow> rows, UnsafeProjection projection, RowStage stage, Table table) {}

  private @Nullable Conversion conversion;

  /** A row that did not fit the last table. */
  private @Nullable UnsafeRow pending;

  public TablesFromRows(Iterator<InternalRow> rows, List<DataType> types) {
    UnsafeProjection projection = UnsafeProjection.create(types.toArray(DataType[]::new));
    this.conversion = new Conversion(rows, projection, new RowStage(), new Table(types));
  }

  @Override
  public @Nullable Table next() {
    Conversion open = conversion;
    if (open == null) {
      return null;
    }
    while (!open.stage.isFull() && (pending != null || open.rows.hasNext())) {
      UnsafeRow row = pending != null ? pending : open.projection.apply(open.rows.next());
      pending = open.stage.hasRoomFor(row) ? null : row;
      if (pending != null) {
        break;
      }
      open.stage.add(row);
    }
    if (open.stage.rows() == 0) {
      close();
      return null;
    }
    open.table.clear();
    open.stage.drainTo(open.table);
    return open.table;
  }

  @Override
  public void close() {
    conversion = null;
    pending = null;
  }
}
