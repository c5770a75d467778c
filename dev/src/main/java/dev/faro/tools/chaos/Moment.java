package dev.faro.tools.chaos;

/**
 * A point in a query: the n-th task start or end in its n-th stage of a kind. Both count from 1.
 *
 * @param reduces whether the stage reads a shuffle
 */
record Moment(boolean reduces, int stage, boolean taskEnds, int task) {
  /** The query has ended, and will run again on the shuffles that it has stored. */
  static final Moment BETWEEN_RUNS = new Moment(true, 0, true, 0);

  @Override
  public String toString() {
    if (equals(BETWEEN_RUNS)) {
      return "the end of a first run";
    }
    return "task %s %d of %s stage %d"
        .formatted(taskEnds ? "end" : "start", task, reduces ? "reduce" : "map", stage);
  }
}
