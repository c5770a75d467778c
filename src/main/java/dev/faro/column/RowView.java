package dev.faro.column;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Gives a table's rows as {@code UnsafeRow}s, byte for byte as Spark's projection writes them,
 * because Spark groups and joins by comparing those bytes. It builds a block of rows at a time,
 * column by column.
 */
public final class RowView {
  /** A block stays in the fastest cache while each column is written across it. */
  private static final int BLOCK_BYTES = 24 << 10;

  /**
   * Rows of many columns leave that cache, since a visit to a column costs as much as many values.
   */
  private static final int BLOCK_BYTES_PER_FIELD = 512;

  private final int blockBytes;
  private final RowBuffer buffer = new RowBuffer();
  private final Places block = new Places();
  private final UnsafeRow row;
  private int rowsToMeasure = Places.CAPACITY;

  public RowView(int fields) {
    row = new UnsafeRow(fields);
    blockBytes = Math.max(BLOCK_BYTES, BLOCK_BYTES_PER_FIELD * fields);
  }

  /** Builds at least the first of a range of rows, and returns how many. */
  int load(Table table, int from, int to) {
    int measured = Math.min(rowsToMeasure, to - from);
    StructColumn.measureRows(table.columns, from, measured, block.sizes, 0, block.nested());
    int count = 0;
    int bytes = 0;
    do {
      block.origins[count] = bytes;
      bytes += block.sizes[count++];
    } while (count < measured && block.sizes[count] <= blockBytes - bytes);
    rowsToMeasure = count < measured ? count + 1 : Math.min(Places.CAPACITY, 2 * rowsToMeasure);
    block.count = count;
    buffer.reset(bytes);
    StructColumn.writeRows(table.columns, from, block, buffer);
    return count;
  }

  /** One of the rows that were last loaded. It is valid until the next call. */
  UnsafeRow loaded(int index) {
    int start = block.origins[index];
    row.pointTo(buffer.bytes, (long) BYTE_ARRAY_OFFSET + start, block.ends[index] - start);
    return row;
  }

  /** Returns the row that was last given out, which from now on has bytes of its own. */
  UnsafeRow detach() {
    row.pointTo(row.getBytes(), row.getSizeInBytes());
    return row;
  }

  /** Loads one row alone, at the start of its array. */
  public UnsafeRow get(Table table, int index) {
    load(table, index, index + 1);
    return loaded(0);
  }
}
