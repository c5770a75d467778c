package dev.faro.encoding.common;

import dev.faro.column.Table;

/** Writes rows of a table to the two sections that it was built with. */
public interface PayloadWriter {
  void write(Table table, int from, int to);
}
