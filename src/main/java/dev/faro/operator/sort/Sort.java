package dev.faro.operator.sort;

import dev.faro.column.RowCursor;
import dev.faro.column.Table;
import dev.faro.operator.spill.RowSource;
import dev.faro.operator.spill.SpillingOperator;
import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** One task's sort. Its columns are written out in order when their memory is refused or wanted. */
public final class Sort extends SpillingOperator {
  /** Kept even if Spark grants nothing, or a starved task would write a file for each batch. */
  private static final long MIN_BYTES = Thresholds.of(4 << 20, 512);

  /** What a sort has cost. */
  public record Costs(long rows, long sortNanos, long peakBytes, long spilledBytes) {}

  private final List<DataType> types;
  private final List<SortKey> keys;
  private final int maxRows;
  private final long maxBytes;
  private SortBuffer buffer = new SortBuffer();
  private long rows;
  private long sortNanos;

  public Sort(TaskContext task, List<DataType> types, List<SortKey> keys) {
    super(task);
    this.types = types;
    this.keys = keys;
    SparkConf conf = SparkEnv.get().conf();
    this.maxRows =
        (Integer) conf.get(package$.MODULE$.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD());
    // Spark has this setting from 4.1.
    this.maxBytes =
        conf.getSizeAsBytes("spark.shuffle.spill.maxSizeInBytesForSpillThreshold", Long.MAX_VALUE);
  }

  /** Copies a batch of flat columns, of fewer than 32,768 rows. */
  public void add(Table batch) throws IOException {
    synchronized (taskMemoryManager) {
      requireWhole();
      buffer.add(batch);
      rows += batch.rows();
      long bytes = buffer.bytes();
      notePeak(bytes);
      boolean refused = bytes > STEP_BYTES && !reserve(bytes);
      if ((refused && bytes > MIN_BYTES)
          || buffer.isFull()
          || buffer.rows() >= maxRows
          || bytes >= maxBytes) {
        writeOut();
      }
    }
  }

  /** Ends the input. The order, which must be that of the keys, is asked for only after a spill. */
  public RowSource finish(Supplier<Comparator<InternalRow>> order) throws IOException {
    synchronized (taskMemoryManager) {
      sortBuffer();
      keepOnly(buffer.bytes());
      List<RowSource> sources = new ArrayList<>(files());
      sources.add(new Remainder(sources.size()));
      return sources.size() == 1 ? sources.get(0) : new MergedRows(sources, order.get());
    }
  }

  public Costs costs() {
    synchronized (taskMemoryManager) {
      return new Costs(rows, sortNanos, peakBytes(), spilledBytes());
    }
  }

  @Override
  protected void writeOut() throws IOException {
    if (buffer.rows() == 0) {
      return;
    }
    Table batch = new Table(types);
    RowCursor cursor = new RowCursor(types.size());
    RowSource inOrder =
        () -> {
          if (!cursor.hasNext(batch) && buffer.rows() > 0) {
            sortBuffer();
            buffer.gather(batch);
            cursor.rewind();
          }
          return cursor.hasNext(batch) ? cursor.next(batch) : null;
        };
    writeFile(inOrder, buffer.rows(), types.size(), buffer.bytes());
  }

  @Override
  protected void drop() {
    buffer = new SortBuffer();
  }

  private void sortBuffer() {
    long start = System.nanoTime();
    buffer.sort(keys);
    sortNanos += System.nanoTime() - start;
  }

  /** The rows that were in memory when the input ended, wherever they now are. */
  private final class Remainder implements RowSource {
    private final Table batch = new Table(types);
    private final RowCursor cursor = new RowCursor(types.size());
    private final int earlierFiles;
    private @Nullable RowSource rest;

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
          rest = files().size() > earlierFiles ? files().get(earlierFiles) : null;
          return false;
        }
        buffer.gather(batch);
        cursor.rewind();
        if (buffer.rows() == 0) {
          release();
        }
        return true;
      }
    }
  }
}
