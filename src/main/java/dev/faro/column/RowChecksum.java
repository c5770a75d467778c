package dev.faro.column;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/**
 * A checksum of which rows went to which partitions. It ignores their order, and where the buffer
 * happened to be flushed, so two runs of a map agree exactly when their output is the same.
 */
public final class RowChecksum {
  private static final long NULL = 0x5DEECE66D1B54A33L;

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
      mix(column, from, count, hashes);
    }
    sum += Arrays.stream(hashes, 0, count).sum();
  }

  public long value() {
    return sum;
  }

  private static void mix(Column column, int from, int count, long[] hashes) {
    if (column instanceof IntColumn ints) {
      mixInts(ints.values(), from, count, hashes);
    } else if (column instanceof LongColumn longs) {
      mixLongs(longs.values(), from, count, hashes);
    } else if (column instanceof BytesColumn bytes) {
      mixBytes(bytes, from, count, hashes);
    } else if (column instanceof RepeatedColumn repeated) {
      mixElements(repeated, from, count, hashes);
    } else if (column instanceof CompositeColumn composite) {
      mixParts(composite, from, count, hashes);
    }
    // A null row holds the same bits as zero or an empty value.
    byte[] nulls = column.nulls();
    for (int i = 0; nulls != null && i < count; i++) {
      hashes[i] += NULL * nulls[from + i];
    }
  }

  private static void mixInts(int[] values, int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = XXH64.hashInt(values[from + i], hashes[i]);
    }
  }

  private static void mixLongs(long[] values, int from, int count, long[] hashes) {
    for (int i = 0; i < count; i++) {
      hashes[i] = XXH64.hashLong(values[from + i], hashes[i]);
    }
  }

  private static void mixBytes(BytesColumn column, int from, int count, long[] hashes) {
    ByteEntries entries = column.entries();
    for (int i = 0; i < count; i++) {
      int entry = column.ids()[from + i];
      long address = (long) BYTE_ARRAY_OFFSET + entries.offsets()[entry];
      hashes[i] = XXH64.hashUnsafeBytes(entries.bytes(), address, entries.length(entry), hashes[i]);
    }
  }

  private static void mixParts(CompositeColumn column, int from, int count, long[] hashes) {
    int first = column.partRow(from);
    long[] values = new long[column.partRow(from + count) - first];
    for (Column part : column.parts) {
      mix(part, first, values.length, values);
    }
    for (int i = 0; i < count; i++) {
      if (!column.isNull(from + i)) {
        hashes[i] = XXH64.hashLong(values[column.partRow(from + i) - first], hashes[i]);
      }
    }
  }

  private static void mixElements(RepeatedColumn column, int from, int count, long[] hashes) {
    int[] offsets = column.offsets();
    int first = offsets[from];
    long[] elements = new long[offsets[from + count] - first];
    for (Column child : column.children()) {
      mix(child, first, elements.length, elements);
    }
    for (int i = 0; i < count; i++) {
      long hash = XXH64.hashInt(offsets[from + i + 1] - offsets[from + i], hashes[i]);
      for (int element = offsets[from + i]; element < offsets[from + i + 1]; element++) {
        hash = XXH64.hashLong(elements[element - first], hash);
      }
      hashes[i] = hash;
    }
  }
}
