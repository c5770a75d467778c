package dev.faro.column;

/**
 * A column of nanosecond timestamps, as microseconds and the nanoseconds within one. A single count
 * of nanoseconds, as Arrow has, ends in the year 2262.
 */
final class NanosColumn extends TwoWordColumn {
  private final LongColumn micros;
  private final IntColumn nanos;

  NanosColumn() {
    super(LongColumn.ofLongs(), new IntColumn(IntColumn.Kind.SHORT));
    this.micros = (LongColumn) parts[0];
    this.nanos = (IntColumn) parts[1];
  }

  @Override
  void set(int row, long first, long second) {
    micros.values()[row] = first;
    nanos.values()[row] = (short) second;
  }

  @Override
  long firstWord(int row) {
    return micros.values()[row];
  }

  @Override
  long secondWord(int row) {
    return nanos.values()[row];
  }
}
