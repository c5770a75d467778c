package dev.faro.operator.topk;

import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.AdjacentKeys;
import dev.faro.operator.sort.GroupStep;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.spark.sql.types.DataType;

/**
 * Keeps the rows of each sorted group whose rank is within a bound, as Spark's {@code
 * WindowGroupLimitExec} does. The sort drops most others before it copies or spills them, since a
 * row that is beyond the limit in one run is beyond it in all.
 */
public final class TopK implements GroupStep {
  private final List<DataType> types;
  private final RankLimit limit;
  private final IntPredicate keeps;
  private final AdjacentKeys adjacent;
  private Table output;

  public TopK(List<DataType> types, List<SortKey> keys, RankLimit limit) {
    this.types = types;
    this.limit = limit;
    this.keeps = limit.newFilter();
    this.adjacent = new AdjacentKeys(types, keys);
    this.output = new Table(types);
  }

  @Override
  public IntPredicate newRunFilter() {
    return limit.newFilter();
  }

  @Override
  public Table reduce(Table sorted, boolean last) {
    int[] equalKeys = adjacent.countEqualKeys(sorted);
    BitSet kept = new BitSet(equalKeys.length);
    for (int row = 0; row < equalKeys.length; row++) {
      kept.set(row, keeps.test(equalKeys[row]));
    }
    if (kept.cardinality() == sorted.rows()) {
      return sorted;
    }
    output.clear();
    TablePages source = new TablePages(types);
    source.setUnmeasured(0, sorted);
    Selection selection = new Selection();
    for (int row = kept.nextSetBit(0); row >= 0; ) {
      selection.clear();
      for (; row >= 0 && !selection.isFull(); row = kept.nextSetBit(row + 1)) {
        selection.add(0, row);
      }
      output.gather(source, selection);
    }
    return output;
  }

  @Override
  public long heapBytes() {
    return output.heapBytes() + adjacent.heapBytes();
  }

  @Override
  public void dropOutput() {
    output = new Table(types);
  }
}
