package dev.faro.operator.sort;

import dev.faro.column.PagedColumn;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.key.SortKey;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** Compares the keys of each row of a sorted stream with those of the row before it. */
public final class AdjacentKeys {
  private static final int EARLIER = 0;
  private static final int BATCH = 1;

  private final List<SortKey> keys;
  private final List<Integer> ordinals;
  private final TablePages pages;

  /** The keys of the last row of the batch before. */
  private Table earlier;

  public AdjacentKeys(List<DataType> types, List<SortKey> keys) {
    this.keys = keys;
    this.ordinals = keys.stream().map(SortKey::ordinal).toList();
    this.earlier = new Table(ordinals.stream().map(types::get).toList());
    this.pages = new TablePages(earlier.types());
  }

  /**
   * Returns, for each row of the next batch, how many leading keys equal those of the row before.
   */
  public int[] countEqualKeys(Table batch) {
    Table own = batch.select(ordinals);
    pages.setUnmeasured(BATCH, own);
    int[] equal = new int[batch.rows()];
    for (int index = 0; index < keys.size(); index++) {
      SortKey key = keys.get(index);
      PagedColumn column = pages.column(index);
      if (earlier.rows() > 0
          && equal[0] == index
          && key.compare(column, EARLIER, 0, BATCH, 0) == 0) {
        equal[0]++;
      }
      for (int row = 1; row < equal.length; row++) {
        if (equal[row] == index && key.compare(column, BATCH, row - 1, BATCH, row) == 0) {
          equal[row]++;
        }
      }
    }
    earlier = new Table(earlier.types());
    earlier.appendRange(own, own.rows() - 1, 1);
    pages.setUnmeasured(EARLIER, earlier);
    pages.setUnmeasured(BATCH, earlier);
    return equal;
  }

  public long heapBytes() {
    return earlier.heapBytes();
  }
}
