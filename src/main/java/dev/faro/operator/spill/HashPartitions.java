package dev.faro.operator.spill;

import dev.faro.column.Column;
import dev.faro.column.Selection;
import dev.faro.column.Table;
import dev.faro.column.TablePages;
import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Spills rows to a few files by the hash of their leading columns. Rows with equal keys reach the
 * same file and keep their order, so each file can then be processed alone.
 */
public final class HashPartitions {
  private static final int PARTITION_BITS = Thresholds.of(4, 2);
  private static final int PARTITIONS = 1 << PARTITION_BITS;
  private static final int END = -1;

  private final SpillSpace space;
  private final List<DataType> types;
  private final int keys;
  private final long seed;
  private final @Nullable SpillFile[] files = new SpillFile[PARTITIONS];
  private final Selection selection = new Selection();

  /**
   * @param level how often these rows have been partitioned before. Each level has a hash function
   *     of its own, since the rows of one partition agree in the earlier ones.
   */
  public HashPartitions(SpillSpace space, List<DataType> types, int keys, int level) {
    this.space = space;
    this.types = types;
    this.keys = keys;
    this.seed = level;
  }

  /** Writes every row of a table. */
  public void write(Table table) throws IOException {
    BitSet all = new BitSet();
    all.set(0, table.rows());
    write(table, all);
  }

  /** Writes the chosen rows of a table, and returns their size as {@code UnsafeRow}s. */
  public long write(Table table, BitSet chosen) throws IOException {
    if (chosen.isEmpty()) {
      return 0;
    }
    long[] hashes = new long[table.rows()];
    Arrays.fill(hashes, seed);
    for (Column key : table.columns().subList(0, keys)) {
      key.hash(0, table.rows(), hashes);
    }
    // The rows of each partition, as a linked list in their order.
    int[] firstRow = new int[PARTITIONS];
    Arrays.fill(firstRow, END);
    int[] nextRow = new int[table.rows()];
    for (int row = chosen.length() - 1; row >= 0; row = chosen.previousSetBit(row - 1)) {
      int partition = (int) (hashes[row] >>> (Long.SIZE - PARTITION_BITS));
      nextRow[row] = firstRow[partition];
      firstRow[partition] = row;
    }

    int[] rowSizes = new int[table.rows()];
    table.measureRows(rowSizes);
    TablePages source = new TablePages(types);
    source.setUnmeasured(0, table);
    Table gathered = new Table(types);
    long total = 0;
    for (int partition = 0; partition < PARTITIONS; partition++) {
      for (int row = firstRow[partition]; row != END; ) {
        // A long value that the rows of the table share is copied for each of them.
        long bytes = 0;
        selection.clear();
        for (;
            row != END && !selection.isFull() && bytes < HeapSize.PAGE_BYTES;
            row = nextRow[row]) {
          selection.add(0, row);
          bytes += rowSizes[row];
        }
        gathered.clear();
        gathered.gather(source, selection);
        file(partition).write(gathered);
        total += bytes;
      }
    }
    return total;
  }

  /** Ends the writing, and returns the partitions that have rows. */
  public List<SpillFile> finish() throws IOException {
    List<SpillFile> written = new ArrayList<>();
    for (SpillFile file : files) {
      if (file != null) {
        file.finish();
        written.add(file);
      }
    }
    return written;
  }

  private SpillFile file(int partition) {
    SpillFile file = files[partition];
    if (file == null) {
      file = space.newFile(types);
      files[partition] = file;
    }
    return file;
  }
}
