package dev.faro.operator.sort;

import dev.faro.column.Table;
import dev.faro.util.Thresholds;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The rows of a sort that are in memory. It is filled, sorted once, and then emptied. */
final class SortBuffer {
  /** So many stay in the cache until they are rows. */
  private static final int GATHER_ROWS = Thresholds.of(1024, 7);

  private static final long GATHER_BYTES = Thresholds.of(4 << 20, 256);

  /** An array's header, and the references to it. */
  private static final int ARRAY_BYTES = 48;

  private final List<Pile> piles = new ArrayList<>();
  private final List<Integer> batchRows = new ArrayList<>();
  private long columnBytes;
  private int rows;
  private int @Nullable [] order;
  private int given;

  /** It must have fewer than 32,768 rows. */
  void add(Table batch) {
    if (piles.isEmpty()) {
      batch.columns().forEach(column -> piles.add(Pile.of(column)));
    }
    for (int ordinal = 0; ordinal < piles.size(); ordinal++) {
      columnBytes +=
          ARRAY_BYTES + piles.get(ordinal).add(batchRows.size(), batch.columns().get(ordinal));
    }
    batchRows.add(batch.rows());
    rows += batch.rows();
  }

  boolean isFull() {
    return batchRows.size() == Pile.MAX_BATCHES - 1;
  }

  /** Those not yet gathered. */
  int rows() {
    return rows - given;
  }

  /** With what sorting it will take. */
  long bytes() {
    return columnBytes
        + (long) rows * (Integer.BYTES + (order == null ? RadixSort.BYTES_PER_ROW : 0));
  }

  /** Does nothing the second time. */
  void sort(List<SortKey> keys) {
    if (order != null || rows == 0) {
      return;
    }
    int[] ids = new int[rows];
    for (int batch = 0, at = 0; batch < batchRows.size(); batch++) {
      for (int id = batch << Pile.ROW_BITS, end = at + batchRows.get(batch); at < end; ) {
        ids[at++] = id++;
      }
    }
    RadixSort.sort(
        ids, keys.stream().flatMap(key -> key.levels(piles.get(key.ordinal())).stream()).toList());
    order = ids;
  }

  /** Replaces the table's rows with the next in order. There must be one. */
  void gather(Table target) {
    long longestRow = 1;
    for (Pile pile : piles) {
      longestRow += pile.longestValue();
    }
    int count = (int) Math.min(Math.min(rows(), GATHER_ROWS), 1 + GATHER_BYTES / longestRow);
    target.clear();
    for (int ordinal = 0; ordinal < piles.size(); ordinal++) {
      piles
          .get(ordinal)
          .gather(Objects.requireNonNull(order), given, count, target.columns().get(ordinal));
    }
    target.addRows(count);
    given += count;
  }
}
