package dev.faro.operator.join;

import dev.faro.column.Table;
import dev.faro.operator.TableStream;
import java.io.IOException;

/** The position of a {@link MergeJoin} in one of its inputs, and the rows that it has picked. */
final class JoinSide {
  final PickedRows picked;

  private final TableStream input;
  private final JoinSpec.Input spec;
  private final JoinKeys keys;
  private final int keyPage;
  private Table batch;
  private int row;
  private boolean ended;

  JoinSide(TableStream input, JoinSpec.Input spec, JoinKeys keys, int keyPage) {
    this.input = input;
    this.spec = spec;
    this.keys = keys;
    this.keyPage = keyPage;
    this.picked = new PickedRows(spec.types());
    this.batch = new Table(spec.types());
  }

  Table batch() {
    return batch;
  }

  /** The position of the current row in its batch. */
  int row() {
    return row;
  }

  boolean isAtEndOfBatch() {
    return row == batch.rows();
  }

  /** Whether there is a current row. This reads the next batch if it must. */
  boolean hasRow() throws IOException {
    if (needsBatch()) {
      picked.copy();
      Table next = input.next();
      ended = next == null;
      batch = next == null ? new Table(spec.types()) : next;
      row = 0;
      picked.setPage(PickedRows.BATCH, batch);
      keys.set(keyPage, keysOf(batch), batch.rows());
    }
    return !ended;
  }

  boolean hasStarted() {
    return ended || batch.rows() > 0;
  }

  /** Whether {@link #hasRow} would read the input. */
  boolean needsBatch() {
    return isAtEndOfBatch() && !ended;
  }

  boolean hasNullKey() {
    return keys.hasNull(keyPage, row);
  }

  /** Adds the current row to the output. */
  void pick() {
    picked.add(PickedRows.BATCH, row);
  }

  void advance() {
    row++;
  }

  Table keysOf(Table rows) {
    return rows.select(spec.keys());
  }

  void close() {
    input.close();
  }
}
