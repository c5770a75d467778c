package dev.faro.operator.join;

import dev.faro.column.Column;
import dev.faro.column.PagedColumn;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.key.KeyEncoder;
import dev.faro.operator.key.SortKey;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;

/** Compares the keys of rows in the few batches that a {@link MergeJoin} has open. */
final class JoinKeys {
  static final int STREAMED = 0;
  static final int BUFFERED = 1;
  static final int GROUP = 2;

  private final SortKey[] keys;
  private final TablePages pages;

  /** Whether rows with equal prefixes have equal keys. */
  private final boolean prefixDecides;

  private final long[][] prefixes = new long[GROUP + 1][0];
  private final boolean[][] hasNull = new boolean[GROUP + 1][0];

  JoinKeys(JoinSpec.Input input) {
    List<DataType> types = input.keys().stream().map(input.types()::get).toList();
    this.keys =
        IntStream.range(0, types.size())
            .mapToObj(i -> new SortKey(i, KeyEncoder.of(types.get(i)), false, true))
            .toArray(SortKey[]::new);
    this.pages = new TablePages(types);
    KeyEncoder first = keys[0].encoder();
    this.prefixDecides = keys.length == 1 && (first == KeyEncoder.INT || first == KeyEncoder.LONG);
  }

  /** Takes the key columns of one of the batches, of which only the first rows are compared. */
  void set(int page, Table columns, int rows) {
    pages.setUnmeasured(page, columns);
    if (prefixes[page].length < rows) {
      prefixes[page] = new long[rows];
      hasNull[page] = new boolean[rows];
    }
    PagedColumn first = pages.column(0);
    for (int row = 0; row < rows; row++) {
      prefixes[page][row] = keys[0].prefix(first, page, row);
      hasNull[page][row] = false;
    }
    for (Column column : columns.columns()) {
      for (int row = 0; column.nulls() != null && row < rows; row++) {
        hasNull[page][row] |= column.isNull(row);
      }
    }
  }

  /** A row with a null in any key matches nothing. */
  boolean hasNull(int page, int row) {
    return hasNull[page][row];
  }

  /** Compares a row of the streamed batch with one of another. */
  int compare(int streamedRow, int page, int row) {
    int order = Long.compare(prefixes[STREAMED][streamedRow], prefixes[page][row]);
    for (int key = 0; order == 0 && !prefixDecides && key < keys.length; key++) {
      order = keys[key].compare(pages.column(key), STREAMED, streamedRow, page, row);
    }
    return order;
  }
}
