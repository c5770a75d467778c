package dev.faro.column;

/** A column of Spark's {@code NullType}, which has no values. */
public final class NullColumn extends Column {
  NullColumn() {}

  public void appendNulls(int count) {
    int first = extend(count);
    for (int row = first; row < first + count; row++) {
      setNull(row);
    }
  }

  @Override
  void append(Slots slots) {
    appendNulls(slots.count);
  }

  @Override
  void copyValues(Column source, int from, int count, int first, boolean shared) {}

  @Override
  void gatherValues(PagedColumn source, Selection rows, int first) {}

  @Override
  void hashValues(int from, int count, long[] hashes) {}

  @Override
  void write(int first, Places places, RowBuffer out) {}

  @Override
  int bytesPerRow() {
    return 0;
  }

  @Override
  void resize(int rows) {}

  @Override
  void reorderValues(int[] targets, Scratch scratch) {}
}
