package dev.faro.sort;

import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * One task's sort. It holds its columns as Spark's execution memory, and writes them out in order
 * when that is refused or wanted, even while they are being read. Any thread may want it, so the
 * buffer is guarded by the lock under which Spark asks.
 */
public final class ColumnSort extends MemoryConsumer {
  /** Kept even if Spark grants nothing, or a starved task would write a file for each batch. */
  private static final long MIN_BYTES = 4 << 20;

  private static final long STEP_BYTES = 1 << 20;

  /** What a sort has cost. */
  public record Costs(long rows, long sortNanos, long peakBytes, long spilledBytes) {}

  private final TaskContext task;
  private final List<DataType> types;
  private final List<SortKey> keys;
  private final int maxRows;
  private final List<SpillFile> files = new ArrayList<>();
  private SortBuffer buffer = new SortBuffer();
  private @Nullable IOException failedSpill;
  private long rows;
  private long sortNanos;
  private long peakBytes;
  private long spilledBytes;

  public ColumnSort(TaskContext task, List<DataType> types, List<SortKey> keys) {
    super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
    this.task = task;
    this.types = types;
    this.keys = keys;
    this.maxRows =
        (Integer)
            SparkEnv.get()
                .conf()
                .get(package$.MODULE$.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD());
  }

  /** Copies a batch of flat columns, of fewer than 32,768 rows. */
  public void add(Table batch) throws IOException {
    synchronized (taskMemoryManager) {
      requireWhole();
      buffer.add(batch);
      rows += batch.rows();
      if (buffer.bytes() > Math.max(STEP_BYTES, getUsed())) {
        acquireMemory(Math.max(STEP_BYTES, buffer.bytes() - getUsed()));
      }
      peakBytes = Math.max(peakBytes, buffer.bytes());
      if (buffer.bytes() > Math.max(MIN_BYTES, getUsed())
          || buffer.isFull()
          || buffer.rows() >= maxRows) {
        writeOut();
      }
    }
  }

  /** Ends the input. The order, which must be that of the keys, is asked for only after a spill. */
  public SortedRows finish(Supplier<Comparator<InternalRow>> order) throws IOException {
    synchronized (taskMemoryManager) {
      sortBuffer();
      keepOnly(buffer.bytes());
      List<SortedRows> sources = new ArrayList<>(files);
      sources.add(new Remainder(files.size()));
      return sources.size() == 1 ? sources.get(0) : new MergedRows(sources, order.get());
    }
  }

  public Costs costs() {
    synchronized (taskMemoryManager) {
      return new Costs(rows, sortNanos, peakBytes, spilledBytes);
    }
  }

  public void close() {
    synchronized (taskMemoryManager) {
      dropBuffer();
      files.forEach(SpillFile::close);
      files.clear();
    }
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) throws IOException {
    synchronized (taskMemoryManager) {
      long held = getUsed();
      if (trigger != this && buffer.rows() > 0) {
        writeOut();
      }
      return held - getUsed();
    }
  }

  private void writeOut() throws IOException {
    requireWhole();
    long bytes = buffer.bytes();
    // The consumer that asked may carry on after an error, but a half-written buffer cannot.
    failedSpill = new IOException("An earlier spill of this sort failed");
    sortBuffer();
    SpillFile file = new SpillFile(buffer.rows(), types.size());
    files.add(file);
    task.taskMetrics().incDiskBytesSpilled(file.write(buffer, new Table(types)));
    task.taskMetrics().incMemoryBytesSpilled(bytes);
    failedSpill = null;
    spilledBytes += bytes;
    dropBuffer();
  }

  private void requireWhole() throws IOException {
    if (failedSpill != null) {
      throw failedSpill;
    }
  }

  private void sortBuffer() {
    long start = System.nanoTime();
    buffer.sort(keys);
    sortNanos += System.nanoTime() - start;
  }

  private void dropBuffer() {
    buffer = new SortBuffer();
    keepOnly(0);
  }

  private void keepOnly(long bytes) {
    if (getUsed() > bytes) {
      freeMemory(getUsed() - bytes);
    }
  }

  /** The rows that were in memory when the input ended, wherever they now are. */
  private final class Remainder implements SortedRows {
    private final Table batch = new Table(types);
    private final RowCursor cursor = new RowCursor(types.size());
    private final int earlierFiles;
    private @Nullable SpillFile rest;

    Remainder(int earlierFiles) {
      this.earlierFiles = earlierFiles;
    }

    @Override
    public @Nullable UnsafeRow next() throws IOException {
      if (cursor.hasNext(batch) || (rest == null && refill())) {
        return cursor.next(batch);
      }
      return rest == null ? null : rest.next();
    }

    private boolean refill() throws IOException {
      task.killTaskIfInterrupted();
      synchronized (taskMemoryManager) {
        requireWhole();
        if (buffer.rows() == 0) {
          rest = files.size() > earlierFiles ? files.get(earlierFiles) : null;
          return false;
        }
        buffer.gather(batch);
        cursor.rewind();
        if (buffer.rows() == 0) {
          dropBuffer();
        }
        return true;
      }
    }
  }
}
