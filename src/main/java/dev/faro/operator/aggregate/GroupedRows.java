package dev.faro.operator.aggregate;

import dev.faro.column.PagedColumn;
import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/**
 * Finds where each aggregation group starts in a batch that is sorted by its grouping keys. Its
 * rows are numbered from zero, and two more come before them: the group that the batch before left
 * open, and a row of nulls.
 */
final class GroupedRows {
  static final int NULLS = -2;
  static final int OPEN_GROUP = -1;

  private final Table batch;
  private final TablePages pages;
  private final Selection selection = new Selection();

  /** The first row of each group, and then the end of the last. */
  private final int[] bounds;

  private int groups;

  /**
   * @param open one row, or none before the first batch
   * @param equalKeys for each row, how many leading keys equal those of the row before
   */
  GroupedRows(Table nulls, Table open, Table batch, int[] equalKeys, int keys) {
    this.batch = batch;
    this.pages = new TablePages(batch.types());
    pages.setUnmeasured(pageOf(NULLS), nulls);
    pages.setUnmeasured(pageOf(OPEN_GROUP), open);
    pages.setUnmeasured(pageOf(0), batch);
    this.bounds = new int[batch.rows() + 2];
    if (open.rows() > 0) {
      bounds[groups++] = OPEN_GROUP;
    }
    for (int row = 0; row < batch.rows(); row++) {
      if (equalKeys[row] < keys) {
        bounds[groups++] = row;
      }
    }
    bounds[groups] = batch.rows();
  }

  static int pageOf(int row) {
    return -Math.min(row, 0);
  }

  static int positionOf(int row) {
    return Math.max(row, 0);
  }

  int groups() {
    return groups;
  }

  /** The first row of a group, which is also the end of the group before. */
  int start(int group) {
    return bounds[group];
  }

  PagedColumn column(int ordinal) {
    return pages.column(ordinal);
  }

  DataType type(int ordinal) {
    return batch.types().get(ordinal);
  }

  /** Appends, for each of a range of groups, some columns of the row that is chosen from it. */
  void copy(
      int fromGroup, int toGroup, RowPick.Chooser chooser, List<Integer> columns, Table target) {
    for (int group = fromGroup; group < toGroup; ) {
      selection.clear();
      for (; group < toGroup && !selection.isFull(); group++) {
        int row = chooser.choose(bounds[group], bounds[group + 1]);
        selection.add(pageOf(row), positionOf(row));
      }
      columns.forEach(ordinal -> target.gatherColumn(ordinal, pages, selection));
    }
  }
}
