package dev.faro.operator.join;

import dev.faro.column.IntColumn;
import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.Operator;
import dev.faro.operator.TableStream;
import dev.faro.operator.join.JoinSpec.Kind;
import java.io.IOException;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Joins two sorted streams by comparing their key columns alone, and gives the rows in the order in
 * which Spark's sort-merge join does. As there, one side is <em>streamed</em>, and each of its rows
 * is paired with the rows of the <em>buffered</em> side that have its keys.
 */
public final class MergeJoin implements Operator {
  private final TaskContext task;
  private final Kind kind;
  private final JoinKeys keys;
  private final JoinSide streamed;
  private final JoinSide buffered;
  private final MatchGroup group;

  /** For an existence join, whether each row of the output has a match. */
  private final Table found = new Table(List.of(DataTypes.BooleanType));

  private volatile boolean ended;
  private int batchRows;
  private long outputRows;
  private long peakBytes;

  public MergeJoin(TaskContext task, TableStream left, TableStream right, JoinSpec spec) {
    this.task = task;
    this.kind = spec.kind();
    this.keys = new JoinKeys(spec.left());
    boolean swapped = kind == Kind.RIGHT_OUTER;
    this.streamed =
        new JoinSide(
            swapped ? right : left, swapped ? spec.right() : spec.left(), keys, JoinKeys.STREAMED);
    this.buffered =
        new JoinSide(
            swapped ? left : right, swapped ? spec.left() : spec.right(), keys, JoinKeys.BUFFERED);
    this.group = new MatchGroup(task, buffered, keys);
  }

  @Override
  public @Nullable Table next() throws IOException {
    task.killTaskIfInterrupted();
    streamed.picked.clear();
    buffered.picked.clear();
    found.clear();
    batchRows = 0;
    boolean more = !ended;
    while (more && !isBatchComplete()) {
      more = step();
    }
    Table output = batchRows == 0 ? null : output();
    outputRows += batchRows;
    peakBytes =
        Math.max(
            peakBytes,
            streamed.picked.heapBytes() + buffered.picked.heapBytes() + group.buffer().heapBytes());
    if (!more) {
      close();
    }
    return output;
  }

  @Override
  public Stats stats() {
    return new Stats(0, outputRows, 0, peakBytes, group.buffer().spilledBytes(), 0);
  }

  @Override
  public void close() {
    ended = true;
    streamed.close();
    buffered.close();
    group.buffer().close();
  }

  private boolean isBatchComplete() {
    return batchRows == Selection.CAPACITY
        || streamed.picked.longRowBytes() + buffered.picked.longRowBytes()
            >= TablePages.GATHER_BYTES
        || (batchRows > 0 && mayReadTooFar());
  }

  /**
   * A limit may be met by the rows so far, and Spark then raises none of the errors of an input's
   * next batch. Only the rows with a null key, which come first, can precede such an error. A batch
   * that ends with the streamed one can also often be passed on without a copy.
   */
  private boolean mayReadTooFar() {
    if (streamed.needsBatch()) {
      return true;
    } else if (kind == Kind.FULL_OUTER) {
      return buffered.needsBatch() && !group.hasNext();
    }
    return !buffered.hasStarted() && !streamed.hasNullKey();
  }

  /** Adds at most one row to the output, and returns whether there may be more. */
  private boolean step() throws IOException {
    if (group.hasNext()) {
      pairWithGroup();
    } else if (!streamed.hasRow()) {
      if (kind != Kind.FULL_OUTER || !buffered.hasRow()) {
        return false;
      }
      passBufferedRow();
    } else if (streamed.hasNullKey()) {
      passStreamedRow(/* matched= */ false);
    } else if (group.matches(streamed.row())) {
      group.rewind();
      pairWithGroup();
    } else if (!buffered.hasRow()) {
      passStreamedRow(/* matched= */ false);
      return kind.keepsUnmatched();
    } else {
      compareSides();
    }
    return true;
  }

  private void compareSides() throws IOException {
    int order =
        buffered.hasNullKey() ? 1 : keys.compare(streamed.row(), JoinKeys.BUFFERED, buffered.row());
    if (order > 0) {
      passBufferedRow();
    } else if (order < 0 || !kind.pairsRows()) {
      passStreamedRow(/* matched= */ order == 0);
    } else {
      group.load(streamed.row());
      group.rewind();
      pairWithGroup();
    }
  }

  private void pairWithGroup() throws IOException {
    streamed.pick();
    group.pickNext();
    batchRows++;
    if (!group.hasNext()) {
      streamed.advance();
    }
  }

  /** Moves past a streamed row that is paired with no other. */
  private void passStreamedRow(boolean matched) {
    if (matched ? kind != Kind.LEFT_ANTI : kind.keepsUnmatched()) {
      streamed.pick();
      batchRows++;
      if (kind.pairsRows()) {
        buffered.picked.addNulls();
      } else if (kind == Kind.EXISTENCE) {
        IntColumn flags = (IntColumn) found.columns().get(0);
        int row = flags.extend(1);
        flags.values()[row] = matched ? 1 : 0;
        found.addRows(1);
      }
    }
    streamed.advance();
  }

  /** Moves past a buffered row that no streamed row will match. */
  private void passBufferedRow() {
    if (kind == Kind.FULL_OUTER) {
      streamed.picked.addNulls();
      buffered.pick();
      batchRows++;
    }
    buffered.advance();
  }

  private Table output() {
    Table own = streamed.picked.finish();
    return switch (kind) {
      case LEFT_SEMI, LEFT_ANTI -> own;
      case EXISTENCE -> own.beside(found);
      case RIGHT_OUTER -> buffered.picked.finish().beside(own);
      case INNER, LEFT_OUTER, FULL_OUTER -> own.beside(buffered.picked.finish());
    };
  }
}
