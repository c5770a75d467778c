package dev.faro.operator.sort;

import dev.faro.column.Table;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The last step of a {@link Sort}, which turns each group of neighboring rows into fewer rows. The
 * sort counts its memory as its own.
 */
public interface GroupStep {
  /** Leaves the rows as they are. */
  GroupStep NONE = (sorted, last) -> sorted;

  /** Returns a step that drops all but the first columns. */
  static GroupStep keeping(int columns) {
    List<Integer> kept = IntStream.range(0, columns).boxed().toList();
    return (sorted, last) -> sorted.select(kept);
  }

  /**
   * Takes the next rows in order, and returns the output that is now complete, which may have no
   * rows. Both tables are lent until the next call.
   */
  Table reduce(Table sorted, boolean last);

  /**
   * Returns a test with which the sort can drop rows of one run before it copies them, if there is
   * one. It is given, for each row in order, how many leading keys equal those of the row before.
   */
  default @Nullable IntPredicate newRunFilter() {
    return null;
  }

  /** Whether the sort should move its unread rows to disk, to leave the heap to its reader. */
  default boolean needsRoom() {
    return false;
  }

  default long heapBytes() {
    return 0;
  }

  /** Stops referring to the table that it last returned. */
  default void dropOutput() {}
}
