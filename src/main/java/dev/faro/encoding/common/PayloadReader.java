package dev.faro.encoding.common;

import dev.faro.column.Table;
import dev.faro.frame.ByteSource;
import dev.faro.frame.CorruptFrameException;

/**
 * Decodes the payload of a shuffle frame, and appends its rows to the columns of a table. After an
 * error, the table is unusable.
 */
public interface PayloadReader {
  void read(ByteSource numbers, ByteSource text, int rows, Table table)
      throws CorruptFrameException;
}
