package dev.faro.operator.aggregate;

import dev.faro.column.Table;
import dev.faro.operator.TableStream;
import dev.faro.operator.hash.HashTable;
import dev.faro.operator.key.RowLayout;
import dev.faro.operator.spill.HashPartitions;
import dev.faro.operator.spill.SpillFile;
import dev.faro.operator.spill.SpillingOperator;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.jspecify.annotations.Nullable;

/**
 * A hash aggregate that merges rows of keys and buffers into one such row for each group.
 *
 * <p>When the hash table can grow no further, rows of the groups that it holds are still merged,
 * and other rows are spilled to hash partitions. Each partition is later aggregated in a pass of
 * its own, in the same way. If another consumer needs the memory, the groups are spilled too, ahead
 * of their later rows. So the rows of a group are always merged one by one in their order of
 * arrival, and no spill can change a sum or make it overflow.
 */
public final class HashAggregate extends SpillingOperator {
  private record Partition(SpillFile rows, int level) {}

  private final BufferMerge merge;
  private final RowLayout layout;
  private final int maxGroups;
  private final Deque<Partition> partitions = new ArrayDeque<>();
  private @Nullable BufferPair pair;
  private @Nullable MutableProjection projection;

  /** How often the input of the current pass has been partitioned. */
  private int level;

  /** Whether the current pass has read all its input, so that its groups are complete. */
  private boolean complete;

  private @Nullable HashTable groups;

  /** A bound on the size of any row in the hash table. */
  private long maxRowBytes;

  /** Where the current pass spills. Once it exists, that pass starts no new group in memory. */
  private @Nullable HashPartitions overflow;

  /** Complete groups that were spilled before they could be produced. */
  private @Nullable SpillFile spilledGroups;

  private @Nullable Table output;

  /**
   * @param maxGroups the hash table stops growing at this many groups, or distinct strings
   */
  public HashAggregate(TaskContext task, TableStream input, BufferMerge merge, int maxGroups) {
    super(task, input);
    this.merge = merge;
    this.layout = new RowLayout(merge.types(), merge.keys().size());
    this.maxGroups = maxGroups;
  }

  @Override
  protected void consume(Table batch) throws IOException {
    long start = System.nanoTime();
    if (overflow == null) {
      makeRoomFor(batch);
    }
    HashTable table = groups;
    HashPartitions spilled = overflow;
    if (spilled == null) {
      HashTable.Lookup lookup = Objects.requireNonNull(table).findOrInsert(batch);
      while (lookup.nextBlock()) {
        mergeMatches(table, lookup);
      }
    } else {
      BitSet unmatched = new BitSet();
      unmatched.set(0, batch.rows());
      if (table != null) {
        mergeKnownGroups(table, batch, unmatched);
      }
      countSpill(spilled.write(batch, unmatched));
    }
    notePeak();
    countTimeSince(start);
  }

  @Override
  protected void finishInput() throws IOException {
    complete = true;
    if (overflow != null) {
      for (SpillFile file : overflow.finish()) {
        partitions.push(new Partition(file, level + 1));
      }
      overflow = null;
    }
  }

  @Override
  protected @Nullable Table produce() throws IOException {
    while (true) {
      if (groups != null) {
        return drain(groups);
      }
      Table batch = spilledGroups == null ? null : spilledGroups.next();
      if (batch != null) {
        return batch;
      }
      spilledGroups = null;
      if (partitions.isEmpty()) {
        return null;
      }
      aggregate(partitions.pop());
    }
  }

  @Override
  protected boolean isDrained() {
    return groups == null && spilledGroups == null && partitions.isEmpty();
  }

  @Override
  protected void spill() throws IOException {
    output = null;
    HashTable table = groups;
    // An empty table is waiting for its first batch, which it must take for the pass to progress.
    if (table == null || table.size() == 0) {
      return;
    }
    countSpill(table.heapBytes());
    SpillFile file = complete ? spills.newFile(layout.types()) : null;
    Table batch = new Table(layout.types());
    while (table.size() > 0) {
      batch.clear();
      table.drainTo(batch);
      if (file != null) {
        file.write(batch);
      } else {
        startOverflow().write(batch);
      }
    }
    if (file != null) {
      file.finish();
      spilledGroups = file;
    }
    groups = null;
  }

  @Override
  protected long heapBytes() {
    return (groups == null ? 0 : groups.heapBytes()) + (output == null ? 0 : output.heapBytes());
  }

  @Override
  protected void free() {
    partitions.clear();
    pair = null;
    projection = null;
    groups = null;
    overflow = null;
    spilledGroups = null;
    output = null;
  }

  /** Starts the overflow, unless the hash table may take this batch. It always takes its first. */
  private void makeRoomFor(Table batch) throws IOException {
    HashTable table = groups == null ? new HashTable(layout) : groups;
    groups = table;
    boolean first = table.size() == 0;
    boolean full = Math.max(table.size(), table.distinctStrings()) >= maxGroups;
    maxRowBytes = Math.max(first ? 0 : maxRowBytes, batch.maxRowBytes());
    long bytes = heapBytes() + table.growthBytes(batch) + bytesToSpill(maxRowBytes);
    if (full || (!reserve(bytes) && !first)) {
      startOverflow();
    }
  }

  private HashPartitions startOverflow() {
    if (overflow == null) {
      overflow = new HashPartitions(spills, layout.types(), merge.keys().size(), level);
    }
    return overflow;
  }

  /** Merges the rows whose groups are in the table, and clears their bits. */
  private void mergeKnownGroups(HashTable table, Table batch, BitSet unmatched) {
    HashTable.Lookup lookup = table.find(batch);
    while (lookup.nextBlock()) {
      mergeMatches(table, lookup);
      for (int row = 0; row < lookup.rowCount(); row++) {
        if (lookup.match(row) >= 0) {
          unmatched.clear(lookup.firstRow() + row);
        }
      }
    }
  }

  private void mergeMatches(HashTable table, HashTable.Lookup lookup) {
    if (merge.buffers().isEmpty()) {
      return;
    }
    BufferPair rows = pair == null ? new BufferPair(layout) : pair;
    pair = rows;
    for (int row = 0; row < lookup.rowCount(); row++) {
      int group = lookup.match(row);
      if (group >= 0) {
        // Code is generated only once two rows meet, since that costs more than a small partition.
        if (projection == null) {
          projection = merge.compile(rows);
        }
        rows.pointTo(
            table.wordsOf(group), table.startOf(group), lookup.words(), row * layout.width());
        projection.apply(rows);
      }
    }
  }

  private void aggregate(Partition partition) throws IOException {
    level = partition.level;
    complete = false;
    for (Table batch = partition.rows.next(); batch != null; batch = partition.rows.next()) {
      consume(batch);
    }
    finishInput();
  }

  private Table drain(HashTable table) {
    Table batch = output == null ? new Table(layout.types()) : output;
    output = batch;
    batch.clear();
    table.drainTo(batch);
    if (table.size() == 0) {
      groups = null;
    }
    return batch;
  }
}
