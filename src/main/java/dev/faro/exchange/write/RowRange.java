package dev.faro.exchange.write;

import dev.faro.column.Table;
import java.util.Arrays;

/**
 * A range of consecutive rows in a map task's buffer, usually those that are encoded as one frame.
 *
 * @param sizes the size of each of the table's rows as an {@code UnsafeRow}
 * @param bytes the sum of the sizes of the rows in this range
 */
@SuppressWarnings("ArrayRecordComponent") // A view that lives for one call.
record RowRange(Table table, int[] sizes, int from, int count, long bytes) {
  long countLargerThan(int rowBytes) {
    return Arrays.stream(sizes, from, from + count).filter(size -> size > rowBytes).count();
  }
}
