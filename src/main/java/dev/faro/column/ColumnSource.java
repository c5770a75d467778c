package dev.faro.column;

import java.util.List;

/** A batch that can copy itself into columns, without its vectors' getters. */
public interface ColumnSource {
  void appendTo(List<Column> columns, int from, int count);
}
