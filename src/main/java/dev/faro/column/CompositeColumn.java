package dev.faro.column;

import java.util.List;

/** A column whose values are split over parts of equal length. */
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
  final void reserve(double factor) {
    super.reserve(factor);
    for (Column part : parts) {
      part.reserve(factor);
    }
  }

  @Override
  void clear() {
    super.clear();
    for (Column part : parts) {
      part.clear();
    }
  }

  @Override
  long allocatedBytes() {
    long bytes = super.allocatedBytes();
    for (Column part : parts) {
      bytes += part.allocatedBytes();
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
