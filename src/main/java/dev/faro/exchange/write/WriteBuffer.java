package dev.faro.exchange.write;

import dev.faro.column.BatchAppender;
import dev.faro.column.RowStage;
import dev.faro.column.Table;
import dev.faro.delivery.write.BufferMemory;
import dev.faro.delivery.write.HeapShare;
import dev.faro.exchange.ExchangeSpec;
import dev.faro.partition.Router;
import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Buffers a map task's rows as columns, and flushes them to the backend when it is full or Spark
 * needs the memory. Rows of all partitions share this one buffer, in arrival order, so its memory
 * does not depend on the number of reducers.
 */
final class WriteBuffer implements AutoCloseable {

  /**
   * The arrays, with their unused capacity and the scratch space for sorting, may take this many
   * times the budget.
   */
  private static final int MAX_OVERHEAD = 3;

  private static final long SLICE_BYTES = Thresholds.of(1 << 20, 512);

  /**
   * A slice's row count is chosen from the sizes of earlier rows, so it is cut short at this size
   * if its own rows are much larger.
   */
  private static final long MAX_SLICE_BYTES = 4 * SLICE_BYTES;

  private static final int MAX_SLICE_ROWS = Thresholds.of(4096, 20);

  private static final long FIRST_RESERVATION_BYTES = Thresholds.of(1 << 20, 512);
  private static final int RESERVATION_STEP = 4;

  /** The arrays of a buffer that has been written out, which a later task can reuse. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Storage(Table table, int[] partitions, int[] rowSizes) {}

  private final ExchangeSpec spec;
  private final Router.@Nullable ByRow rowRouter;
  private final Router.@Nullable ByColumns columnRouter;
  private final FrameCutter cutter;

  private final BufferMemory memory;
  private final RowStage stage = new RowStage();
  private final int[] stagedPartitions = new int[RowStage.MAX_ROWS];

  private @Nullable BatchAppender appender;
  private int sliceRows = 16;
  private Table table;
  private int[] partitions = new int[0];
  private int[] rowSizes = new int[0];
  private long reservedBytes = FIRST_RESERVATION_BYTES;

  WriteBuffer(
      ExchangeSpec spec, Router router, FrameCutter cutter, TaskContext task, HeapShare heapShare) {

    this.spec = spec;
    this.rowRouter = router instanceof Router.ByRow byRow ? byRow : null;
    this.columnRouter = router instanceof Router.ByColumns byColumns ? byColumns : null;
    this.cutter = cutter;

    this.table = new Table(spec.types());
    this.memory = new BufferMemory(task, heapShare, spec.delivery().options(), () -> flush(false));
  }

  /**
   * Reuses an earlier task's arrays, if Spark grants their memory. Call this before adding the
   * first row.
   */
  void reuse(Storage storage) {
    storage.table.clear();
    long bytes = storage.table.footprint() + 2L * Integer.BYTES * storage.partitions.length;
    if (memory.cover(bytes)) {
      table = storage.table;
      partitions = storage.partitions;
      rowSizes = storage.rowSizes;
    } else {
      memory.release();
    }
  }

  void add(UnsafeRow row) throws IOException {
    FrameCutter.requireWithinLimit(row.getSizeInBytes());
    if (!stage.hasRoomFor(row)) {
      drainStage();
    }
    if (rowRouter != null) {
      stagedPartitions[stage.rows()] = rowRouter.partitionOf(row);
    }
    stage.add(row);
    if (stage.isFull()) {
      drainStage();
    }
  }

  /** Copies a batch in slices, so that one batch of large rows cannot overshoot the budget. */
  void add(ColumnarBatch batch) throws IOException {
    addSlices(
        batch.numRows(),
        (from, wanted) -> {
          int first = table.rows();
          int count = appender().append(batch, from, wanted, table, rowSizes);
          for (int i = 0; rowRouter != null && i < count; i++) {
            partitions[first + i] = rowRouter.partitionOf(batch.getRow(from + i));
          }
          return count;
        });
  }

  /** Does the same for the output of one of Faro's operators, which must be routed by columns. */
  void add(Table batch) throws IOException {
    addSlices(
        batch.rows(), (from, count) -> appender().append(batch, from, count, table, rowSizes));
  }

  /** Writes the remaining rows, and returns the arrays for reuse. */
  Storage finish() throws IOException {
    drainStage();
    memory.beginUse();
    cutter.write(table, partitions, rowSizes, true);
    return new Storage(table, partitions, rowSizes);
  }

  @Override
  public void close() {
    memory.close();
  }

  /** The function appends up to so many rows from a first one, and returns how many it took. */
  private void addSlices(int rows, IntBinaryOperator append) throws IOException {
    for (int from = 0; from < rows; ) {
      int wanted = Math.min(sliceRows, rows - from);
      int first = beginAppend(wanted);
      int count = append.applyAsInt(from, wanted);
      sliceRows = nextSliceRows(first, count);
      endAppend(first);
      from += count;
    }
  }

  private BatchAppender appender() {
    if (appender == null) {
      appender = new BatchAppender(spec.schema(), MAX_SLICE_BYTES);
    }
    return appender;
  }

  private void drainStage() throws IOException {
    int first = beginAppend(stage.rows());
    System.arraycopy(stagedPartitions, 0, partitions, first, stage.rows());
    stage.drainTo(table, rowSizes);
    endAppend(first);
  }

  private int beginAppend(int count) {
    memory.beginUse();
    int needed = table.rows() + count;
    if (needed > partitions.length) {
      resizeRowArrays(needed + needed / 2);
    }
    return table.rows();
  }

  private void resizeRowArrays(int rows) {
    partitions = Arrays.copyOf(partitions, rows);
    rowSizes = Arrays.copyOf(rowSizes, rows);
  }

  private void endAppend(int first) throws IOException {
    if (columnRouter != null) {
      columnRouter.assign(table, first, partitions);
    }
    cutter.addToChecksum(table, first, partitions);
    long budget = memory.budget();
    long used = table.usedBytes() + 2L * Integer.BYTES * table.rows();
    long footprint = table.footprint() + 2L * Integer.BYTES * partitions.length;
    boolean granted = memory.cover(footprint + cutter.allocatedBytes());
    boolean oversized = footprint > MAX_OVERHEAD * Math.max(budget, BufferMemory.MIN_BYTES);
    if (used >= budget || oversized || (!granted && used >= BufferMemory.MIN_BYTES)) {
      flush(granted && !oversized);
    } else if (used >= reservedBytes) {
      reserve(used, budget);
    }
    memory.endUse();
  }

  /**
   * Grows every array at once to the next step towards the budget, if Spark grants the memory.
   * Growing each by 50% on demand would allocate several times the budget, in arrays that G1 treats
   * as humongous.
   */
  private void reserve(long used, long budget) {
    reservedBytes = Math.min(budget, RESERVATION_STEP * used);
    // Add slack, since row sizes vary and the last append overshoots.
    long withSlack = reservedBytes + reservedBytes / 16 + SLICE_BYTES;
    if (memory.cover(withSlack)) {
      double factor = (double) withSlack / used;
      table.reserve(factor);
      int rows = (int) (table.rows() * factor);
      if (rows > partitions.length) {
        resizeRowArrays(rows);
      }
    }
  }

  private void flush(boolean keepMemory) throws IOException {
    cutter.write(table, partitions, rowSizes, false);
    if (keepMemory) {
      table.clear();
    } else {
      table = new Table(spec.types());
      partitions = new int[0];
      rowSizes = new int[0];
      reservedBytes = FIRST_RESERVATION_BYTES;
      memory.release();
    }
  }

  private int nextSliceRows(int first, int count) {
    long bytes = 1;
    for (int row = first; row < first + count; row++) {
      bytes += rowSizes[row];
    }
    long target = Math.min(SLICE_BYTES, spec.delivery().options().bufferBytes());
    return (int) Math.max(1, Math.min(MAX_SLICE_ROWS, target * count / bytes));
  }
}
