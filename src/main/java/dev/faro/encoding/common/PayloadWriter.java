package dev.faro.encoding.common;

import dev.faro.column.Table;

/**
 * Encodes a range of a table's rows as the payload of a shuffle frame, into the output buffers that
 * it was created with.
 */
public interface PayloadWriter {
  void write(Table table, int from, int to);
}
