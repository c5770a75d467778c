package dev.faro.operator.join;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** What a {@link MergeJoin} joins, and how. The keys of both inputs have the same types. */
public record JoinSpec(Kind kind, Input left, Input right) implements Serializable {
  /** Spark's join types of the same names. */
  public enum Kind {
    INNER,
    LEFT_OUTER,
    RIGHT_OUTER,
    FULL_OUTER,
    LEFT_SEMI,
    LEFT_ANTI,
    EXISTENCE;

    /** Whether the output has the columns of both sides. */
    boolean pairsRows() {
      return this != LEFT_SEMI && this != LEFT_ANTI && this != EXISTENCE;
    }

    /** Whether a row of the streamed side with no match is in the output. */
    boolean keepsUnmatched() {
      return this != INNER && this != LEFT_SEMI;
    }
  }

  /**
   * One side of the join.
   *
   * @param keys the columns by which it is sorted, ascending and with nulls first
   */
  public record Input(List<DataType> types, List<Integer> keys) implements Serializable {}
}
