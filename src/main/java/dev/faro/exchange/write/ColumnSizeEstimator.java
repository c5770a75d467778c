package dev.faro.exchange.write;

import dev.faro.column.Table;
import dev.faro.delivery.write.FrameSender;
import dev.faro.encoding.TableEncoder;
import java.util.Arrays;

/**
 * Estimates how many of a map output's bytes each column takes, by encoding and compressing a
 * sample of each column separately.
 */
final class ColumnSizeEstimator {
  private static final int SAMPLE_ROWS = 1024;
  private static final long MAX_SAMPLE_BYTES = 4 << 20;

  private final TableEncoder encoder;
  private final FrameSender sender;
  private final long[] bytes;

  ColumnSizeEstimator(TableEncoder encoder, FrameSender sender, int columns) {
    this.encoder = encoder;
    this.sender = sender;
    this.bytes = new long[columns];
  }

  /** Divides the {@code storedBytes} that a table's frames took among its columns. */
  void add(Table table, int[] rowSizes, long storedBytes) {
    int from = Math.max(0, table.rows() - SAMPLE_ROWS) / 2;
    int to = from;
    for (long room = MAX_SAMPLE_BYTES;
        to < Math.min(table.rows(), from + SAMPLE_ROWS) && room >= rowSizes[to];
        to++) {
      room -= rowSizes[to];
    }
    if (to == from) {
      return;
    }
    long[] sample = new long[bytes.length];
    for (int column = 0; column < bytes.length; column++) {
      sample[column] = sender.measure(column, encoder.encode(table.only(column), from, to - from));
    }
    double factor = (double) storedBytes / Math.max(1, Arrays.stream(sample).sum());
    Arrays.setAll(bytes, column -> bytes[column] + Math.round(factor * sample[column]));
  }

  long[] bytes() {
    return bytes;
  }
}
