package dev.faro.operator.aggregate;

import dev.faro.column.Table;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.sort.AdjacentKeys;
import dev.faro.operator.sort.GroupStep;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;

/**
 * Merges sorted rows of keys and buffers into one such row for each group, a column at a time. A
 * group that a batch leaves open is merged as far as it goes, so it takes the memory of one row.
 */
public final class SortAggregate implements GroupStep {
  /**
   * What is merged, and how.
   *
   * @param types those of the keys, and then those of the buffers
   * @param fixed merges the buffers that no pick covers, which are at {@code fixedColumns}
   * @param outputColumns the keys and buffers that the consumer reads
   */
  public record Spec(
      List<DataType> types,
      List<SortKey> keys,
      List<RowPick> picks,
      BufferMerge fixed,
      List<Integer> fixedColumns,
      List<Integer> outputColumns)
      implements Serializable {}

  private final Spec spec;
  private final List<Integer> keyColumns;
  private final AdjacentKeys adjacent;
  private final FixedBuffers fixed;
  private final Table nulls;
  private Table open;
  private Table output;

  public SortAggregate(Spec spec) {
    this.spec = spec;
    this.keyColumns = spec.keys.stream().map(SortKey::ordinal).toList();
    this.adjacent = new AdjacentKeys(spec.types, spec.keys);
    this.fixed = new FixedBuffers(spec.fixed, spec.fixedColumns);
    this.nulls = Table.ofNulls(spec.types);
    this.open = new Table(spec.types);
    this.output = new Table(spec.types);
  }

  @Override
  public Table reduce(Table sorted, boolean last) {
    GroupedRows rows =
        new GroupedRows(nulls, open, sorted, adjacent.countEqualKeys(sorted), keyColumns.size());
    long[] merged = fixed.merge(rows, open, sorted);
    int complete = last ? rows.groups() : rows.groups() - 1;
    output.clear();
    copy(rows, merged, 0, complete, output);
    open = new Table(spec.types);
    copy(rows, merged, complete, rows.groups(), open);
    return output.select(spec.outputColumns);
  }

  @Override
  public long heapBytes() {
    return output.heapBytes() + open.heapBytes() + adjacent.heapBytes();
  }

  @Override
  public void dropOutput() {
    output = new Table(spec.types);
  }

  private void copy(GroupedRows rows, long[] merged, int fromGroup, int toGroup, Table target) {
    rows.copy(fromGroup, toGroup, (from, to) -> from, keyColumns, target);
    for (RowPick pick : spec.picks) {
      List<Integer> columns = Stream.of(pick.value(), pick.criterion()).distinct().toList();
      rows.copy(fromGroup, toGroup, pick.chooserFor(rows), columns, target);
    }
    fixed.copy(merged, fromGroup, toGroup, target);
    target.addRows(toGroup - fromGroup);
  }
}
