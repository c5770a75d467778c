package dev.faro.column;

import java.util.List;
import org.apache.spark.sql.types.DataType;

/**
 * Holds several batches of the same column types as numbered pages, from which a {@linkplain
 * Table#gather gather} copies rows in any order. It refers to their columns and copies nothing.
 */
public final class TablePages {
  private final PagedColumn[] columns;

  public TablePages(List<DataType> types) {
    this.columns =
        types.stream()
            .map(ColumnTypes::newColumn)
            .map(PagedColumn::new)
            .toArray(PagedColumn[]::new);
  }

  public PagedColumn column(int ordinal) {
    return columns[ordinal];
  }

  /** Adds or replaces a page. A table that has been refilled must be set again. */
  public void set(int page, Table table) {
    for (int ordinal = 0; ordinal < columns.length; ordinal++) {
      columns[ordinal].set(page, table.columns[ordinal]);
    }
  }

  long indexBytes() {
    long bytes = 0;
    for (PagedColumn column : columns) {
      bytes += column.indexBytes();
    }
    return bytes;
  }
}
