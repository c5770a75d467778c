package dev.faro.operator.aggregate;

import dev.faro.column.Table;
import dev.faro.operator.spill.RowSource;
import dev.faro.operator.spill.SpillingOperator;
import dev.faro.util.Abandoned;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One task's groups, for as long as they fit its memory. Once they have been written out it takes
 * no more rows, and is itself an input to whatever merges the rest.
 */
public final class HashAggregate extends SpillingOperator {
  private final RowLayout layout;
  private final BufferMerge merge;
  private final int maxGroups;
  private @Nullable HashTable table;
  private Iterator<InternalRow> page = Collections.emptyIterator();
  private @Nullable RowSource file;

  public HashAggregate(TaskContext task, BufferMerge merge, int maxGroups) {
    super(task);
    this.layout = merge.layout();
    this.merge = merge;
    this.maxGroups = maxGroups;
  }

  /** Merges a batch of fewer than 32,768 rows, or none of it if this returns false. */
  public boolean add(Table batch) throws IOException {
    synchronized (taskMemoryManager) {
      requireWhole();
      HashTable groups = table == null ? new HashTable(layout, merge.inPlace()) : table;
      table = groups;
      long bytes = groups.bytesWith(batch);
      boolean full = groups.ids() >= maxGroups;
      boolean refused = !full && !hasSpilled() && bytes > STEP_BYTES && !reserve(bytes);
      // Reserving can spill this operator, if another asks for memory in order to spill itself.
      requireWhole();
      if (full || refused || hasSpilled()) {
        Abandoned.atLimit(
            "FaroHashAggregate",
            full ? "a task has too many groups" : "a task is short of memory",
            "Spark's aggregate takes over in that task.");
        writeOut();
        release();
        return false;
      }
      groups.add(batch);
      notePeak(groups.bytes());
      return true;
    }
  }

  /** After the last batch, the next group, which is valid until the next call, or null. */
  public @Nullable InternalRow next() throws IOException {
    if (page.hasNext() || (file == null && turnPage())) {
      return page.next();
    }
    return file == null ? null : file.next();
  }

  @Override
  protected void writeOut() throws IOException {
    if (table != null && table.groups() > 0) {
      writeFile(new UnsafeGroups(table), table.groups(), layout.types.size(), table.bytes());
    }
  }

  @Override
  protected void drop() {
    table = null;
  }

  private boolean hasSpilled() {
    return !files().isEmpty();
  }

  private boolean turnPage() throws IOException {
    task.killTaskIfInterrupted();
    synchronized (taskMemoryManager) {
      requireWhole();
      if (table == null || table.groups() == 0) {
        page = Collections.emptyIterator();
        file = hasSpilled() ? files().get(0) : null;
        release();
        return false;
      }
      page = table.take();
      if (table.groups() == 0) {
        release();
      } else if (getUsed() > table.bytes() + STEP_BYTES) {
        keepOnly(table.bytes());
      }
      return true;
    }
  }

  private final class UnsafeGroups implements RowSource {
    private final UnsafeProjection copy =
        UnsafeProjection.create(layout.types.toArray(DataType[]::new));
    private final HashTable source;
    private Iterator<InternalRow> groups = Collections.emptyIterator();

    UnsafeGroups(HashTable source) {
      this.source = source;
    }

    @Override
    public @Nullable UnsafeRow next() {
      if (!groups.hasNext() && source.groups() > 0) {
        groups = source.take();
      }
      return groups.hasNext() ? copy.apply(groups.next()) : null;
    }
  }
}
