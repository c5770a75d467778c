package dev.faro.operator.join;

import dev.faro.column.Table;
import dev.faro.operator.spill.ReplayBuffer;
import java.io.IOException;
import org.apache.spark.TaskContext;

/**
 * The rows of a join's buffered side that have one key. They are used in place if they lie in one
 * batch, and are otherwise copied to a buffer that spills.
 */
final class MatchGroup {
  private final JoinSide side;
  private final JoinKeys keys;
  private final ReplayBuffer buffer;
  private boolean inBuffer;
  private int from;
  private int to;

  // The part that is being paired with a streamed row.
  private int page;
  private int next;
  private int end;

  MatchGroup(TaskContext task, JoinSide side, JoinKeys keys) {
    this.side = side;
    this.keys = keys;
    this.buffer = new ReplayBuffer(task, side.batch().types());
  }

  /** Takes the rows from the side's current one on that have the keys of this streamed row. */
  void load(int streamedRow) throws IOException {
    from = side.row();
    skipMatches(streamedRow);
    to = side.row();
    inBuffer = side.isAtEndOfBatch();
    if (!inBuffer) {
      return;
    }
    side.picked.copy();
    buffer.clear();
    buffer.add(side.batch(), from, to);
    while (side.isAtEndOfBatch() && side.hasRow()) {
      skipMatches(streamedRow);
      buffer.add(side.batch(), 0, side.row());
    }
    from = 0;
    to = buffer.head().rows();
    side.picked.setPage(PickedRows.GROUP, buffer.head());
    keys.set(JoinKeys.GROUP, side.keysOf(buffer.head()), 1);
  }

  /** Whether a streamed row has its keys. If not, no later one has, and the group is forgotten. */
  boolean matches(int streamedRow) {
    if (from < to
        && keys.compare(streamedRow, inBuffer ? JoinKeys.GROUP : JoinKeys.BUFFERED, from) != 0) {
      to = from;
    }
    return from < to;
  }

  /** Starts to give its rows from the first. */
  void rewind() throws IOException {
    page = inBuffer ? PickedRows.GROUP : PickedRows.BATCH;
    next = from;
    end = to;
    if (inBuffer) {
      buffer.rewind();
    }
  }

  /** Whether some of its rows have yet to be given. */
  boolean hasNext() {
    return next < end;
  }

  /** Adds its next row to the output. */
  void pickNext() throws IOException {
    side.picked.add(page, next++);
    if (next == end && inBuffer && buffer.hasNext()) {
      side.picked.copy();
      Table rows = buffer.next();
      page = PickedRows.SPILLED_GROUP;
      side.picked.setPage(page, rows);
      next = 0;
      end = rows.rows();
    }
  }

  ReplayBuffer buffer() {
    return buffer;
  }

  private void skipMatches(int streamedRow) {
    while (!side.isAtEndOfBatch()
        && keys.compare(streamedRow, JoinKeys.BUFFERED, side.row()) == 0) {
      side.advance();
    }
  }
}
