package dev.faro.operator.sort;

import dev.faro.column.Table;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The last step of a {@link Sort}, which turns each group of neighboring rows into fewer rows. The
 * sort counts its memory as its own.
 */
public interface GroupStep {
  /** Leaves the rows as they are. */
  GroupStep NONE =
      new GroupStep() {
        @Override
        public Table reduce(Table sorted, boolean last) {
          return sorted;
        }

        @Override
        public long heapBytes() {
          return 0;
        }

        @Override
        public void dropOutput() {}
      };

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

  long heapBytes();

  /** Stops referring to the table that it last returned. */
  void dropOutput();
}
