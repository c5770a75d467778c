package dev.faro.operator;

/**
 * An algorithm, such as a sort, that turns one partition's batches of columns into other batches,
 * inside a task. Its output is a {@link TableStream}, so it can be the input of another operator.
 *
 * <p>An operator reads nothing until it is asked for its first table, which a join may never do. It
 * owns its input, and closes it. Whoever creates it must close it, at the latest when the task
 * ends.
 */
public interface Operator extends TableStream {
  /**
   * What an operator has done so far.
   *
   * @param nanos the time in its own algorithm, without the wait for its input
   * @param peakBytes the most heap that it has held
   * @param spilledBytes the size in memory of what it has spilled
   * @param bypassedRows the rows that it passed on as they came, which are not among its input rows
   */
  record Stats(
      long inputRows,
      long outputRows,
      long nanos,
      long peakBytes,
      long spilledBytes,
      long bypassedRows) {}

  Stats stats();
}
