package dev.faro.column;

import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Holds several batches of the same column types as numbered pages, from which a {@linkplain
 * Table#gather gather} copies rows in any order. It refers to their columns and copies nothing. It
 * knows the sizes of long rows, so that a gather can be kept small.
 */
public final class TablePages {
  /** A gather stops once its long rows add up to this. A single row of more is very long. */
  public static final int GATHER_BYTES = Thresholds.of(1 << 20, 512);

  /** Shorter rows are not counted, since a full selection of them is small enough. */
  private static final int LONG_ROW_BYTES = GATHER_BYTES / Selection.CAPACITY;

  private final PagedColumn[] columns;

  /** The size of each row of a page, kept only for a page that may have a long row. */
  private int[] @Nullable [] rowBytes = {};

  /** The pages that are one very long row. */
  private @Nullable Table[] veryLongRows = {};

  private long rowBytesOnHeap;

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
  public void setUnmeasured(int page, Table table) {
    for (int ordinal = 0; ordinal < columns.length; ordinal++) {
      columns[ordinal].set(page, table.columns[ordinal]);
    }
  }

  /** Does the same, and also finds the sizes of the page's long rows. */
  public void set(int page, Table table) {
    setUnmeasured(page, table);
    if (page >= rowBytes.length) {
      rowBytes = Arrays.copyOf(rowBytes, 2 * page + 1);
      veryLongRows = Arrays.copyOf(veryLongRows, rowBytes.length);
    }
    int[] sizes = table.maxRowBytes() > LONG_ROW_BYTES ? table.gatheredRowBytes() : null;
    rowBytesOnHeap += heapOf(sizes) - heapOf(rowBytes[page]);
    rowBytes[page] = sizes;
    veryLongRows[page] = table.rows() == 1 && longRowBytes(page, 0) > GATHER_BYTES ? table : null;
  }

  /** What a row adds to a gather, or zero if its page has only short rows. */
  public int longRowBytes(int page, int row) {
    int[] sizes = rowBytes[page];
    return sizes == null ? 0 : sizes[row];
  }

  /** The page itself if it is one very long row, which should be passed on and not be copied. */
  public @Nullable Table veryLongRow(int page) {
    return veryLongRows[page];
  }

  /** The heap that it occupies, without the pages. */
  long indexBytes() {
    long bytes = HeapSize.of(rowBytes) + HeapSize.of(veryLongRows) + rowBytesOnHeap;
    for (PagedColumn column : columns) {
      bytes += column.indexBytes();
    }
    return bytes;
  }

  private static long heapOf(int @Nullable [] sizes) {
    return sizes == null ? 0 : HeapSize.of(sizes);
  }
}
