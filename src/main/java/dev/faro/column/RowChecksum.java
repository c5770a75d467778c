package dev.faro.column;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/**
 * Computes a checksum of which rows a map task sent to which partitions, by which Spark detects
 * that a rerun wrote other output. It ignores their order, and where the buffer happened to be
 * flushed, so two runs of a map agree exactly when their output is the same.
 */
public final class RowChecksum {

  private long[] hashes = new long[0];
  private long sum;

  /** Adds the table's rows from {@code from} on. */
  public void add(Table table, int from, int[] partitions) {
    int count = table.rows() - from;
    if (hashes.length < count) {
      hashes = new long[count];
    }
    for (int i = 0; i < count; i++) {
      hashes[i] = XXH64.hashInt(partitions[from + i], 0);
    }
    for (Column column : table.columns) {
      column.hash(from, count, hashes);
    }
    sum += Arrays.stream(hashes, 0, count).sum();
  }

  public long value() {
    return sum;
  }
}
