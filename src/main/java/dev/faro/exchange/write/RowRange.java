package dev.faro.exchange.write;

import dev.faro.column.Table;

/**
 * The rows of a table that make one frame.
 *
 * @param sizes the size of each of the table's rows as an {@code UnsafeRow}
 * @param bytes the sum of those in the run
 */
@SuppressWarnings("ArrayRecordComponent") // A view that lives for one call.
record RowRange(Table table, int[] sizes, int from, int count, long bytes) {}
