package dev.faro.column;

/**
 * A column of calendar intervals, as months, days and microseconds. Arrow's own interval counts
 * nanoseconds, and so cannot hold them all.
 */
final class IntervalColumn extends TwoWordColumn {
  private final IntColumn months;
  private final IntColumn days;
  private final LongColumn micros;

  IntervalColumn() {
    super(
        new IntColumn(IntColumn.Kind.INT), new IntColumn(IntColumn.Kind.INT), LongColumn.ofLongs());
    this.months = (IntColumn) parts[0];
    this.days = (IntColumn) parts[1];
    this.micros = (LongColumn) parts[2];
  }

  @Override
  void set(int row, long first, long second) {
    months.values()[row] = (int) first;
    days.values()[row] = (int) (first >>> 32);
    micros.values()[row] = second;
  }

  @Override
  long firstWord(int row) {
    return ((long) days.values()[row] << 32) | Integer.toUnsignedLong(months.values()[row]);
  }

  @Override
  long secondWord(int row) {
    return micros.values()[row];
  }
}
