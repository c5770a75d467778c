package dev.faro.column;

import java.util.List;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/**
 * The base of a column that stores each value in several child columns, such as the fields of a
 * struct.
 */
public abstract sealed class CompositeColumn extends Column
    permits StructColumn, WideDecimalColumn, TwoWordColumn {
  final Column[] parts;

  CompositeColumn(Column... parts) {
    this.parts = parts;
  }

  public final List<Column> parts() {
    return List.of(parts);
  }

  /** Where a row, or the end, is in the parts. The nulls before it must have been set. */
  public int partRow(int row) {
    return row;
  }

  /** Extends this column and its parts together. */
  public final int extendWithParts(int count) {
    for (Column part : parts) {
      part.extend(count);
    }
    return extend(count);
  }

  @Override
  final List<Column> children() {
    return parts();
  }

  @Override
  final void copyValues(Column source, int from, int count, int first, boolean shared) {
    CompositeColumn composite = (CompositeColumn) source;
    int start = composite.partRow(from);
    int end = composite.partRow(from + count);
    for (int part = 0; part < parts.length; part++) {
      parts[part].appendRange(composite.parts[part], start, end - start, shared);
    }
    // This builds a struct's index now, so that reading the copy later takes no more memory.
    partRow(size());
  }

  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {
    for (int part = 0; part < parts.length; part++) {
      parts[part].gather(source.child(part), rows);
    }
  }

  @Override
  final void hashValues(int from, int count, long[] hashes) {
    int first = partRow(from);
    long[] values = new long[partRow(from + count) - first];
    for (Column part : parts) {
      part.hash(first, values.length, values);
    }
    for (int i = 0; i < count; i++) {
      if (!isNull(from + i)) {
        hashes[i] = XXH64.hashLong(values[partRow(from + i) - first], hashes[i]);
      }
    }
  }

  @Override
  final void reserve(double factor) {
    super.reserve(factor);
    for (Column part : parts) {
      part.reserve(factor);
    }
  }

  @Override
  void truncate(int rows) {
    for (Column part : parts) {
      part.truncate(partRow(rows));
    }
    super.truncate(rows);
  }

  @Override
  void clear() {
    super.clear();
    for (Column part : parts) {
      part.clear();
    }
  }

  @Override
  long sumOfArrays(LongUnaryOperator cost) {
    long bytes = super.sumOfArrays(cost);
    for (Column part : parts) {
      bytes += part.sumOfArrays(cost);
    }
    return bytes;
  }

  @Override
  final long usedBytes() {
    long bytes = super.usedBytes();
    for (Column part : parts) {
      bytes += part.usedBytes();
    }
    return bytes;
  }

  @Override
  final int longestSize() {
    int longest = size();
    for (Column part : parts) {
      longest = Math.max(longest, part.longestSize());
    }
    return longest;
  }

  @Override
  final int bytesPerRow() {
    return 0;
  }

  @Override
  final void resize(int rows) {}

  @Override
  void reorderValues(int[] targets, Scratch scratch) {
    for (Column part : parts) {
      part.reorder(targets, scratch);
    }
  }
}
