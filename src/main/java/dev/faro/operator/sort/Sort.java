package dev.faro.operator.sort;

import dev.faro.column.PagedTable;
import dev.faro.column.Table;
import dev.faro.operator.TableStream;
import dev.faro.operator.key.SortKey;
import dev.faro.operator.spill.SpillFile;
import dev.faro.operator.spill.SpillingOperator;
import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A stable external sort of tables. It sorts what fits in memory by radix, spills that as a sorted
 * run when memory is short, and merges the runs at the end. Only the keys must be flat.
 */
public final class Sort extends SpillingOperator {
  /** The most keys of a sort whose step filters its runs. */
  public static final int MAX_FILTERED_KEYS = Byte.MAX_VALUE / 2;

  /** The most runs in one merge, each of which is an open file. */
  private static final int MAX_RUNS = Thresholds.of(256, 4);

  /**
   * The last merge cannot give the rows that it has read ahead up to another consumer. So they may
   * take only this much, or an eighth of the memory that the sort has had.
   */
  private static final long LAST_MERGE_BYTES = 16 << 20;

  private final List<DataType> types;
  private final List<SortKey> keys;
  private final int forceSpillRows;
  private final long forceSpillBytes;

  /** In the order of their rows' arrival. */
  private final List<SpillFile> runs = new ArrayList<>();

  private GroupStep step;
  private @Nullable SortBuffer buffer;
  private @Nullable LastRun lastRun;
  private @Nullable SortedMerge merge;
  private long rowsLeft;

  /** There must be at least one key. */
  public Sort(TaskContext task, TableStream input, List<DataType> types, List<SortKey> keys) {
    this(task, input, types, keys, GroupStep.NONE);
  }

  public Sort(
      TaskContext task,
      TableStream input,
      List<DataType> types,
      List<SortKey> keys,
      GroupStep step) {
    super(task, input);
    this.step = step;
    this.types = types;
    this.keys = keys;
    SparkConf conf = SparkEnv.get().conf();
    this.forceSpillRows =
        (Integer) conf.get(package$.MODULE$.SHUFFLE_SPILL_NUM_ELEMENTS_FORCE_SPILL_THRESHOLD());
    // Spark has this setting from 4.1.
    this.forceSpillBytes =
        conf.getSizeAsBytes("spark.shuffle.spill.maxSizeInBytesForSpillThreshold", Long.MAX_VALUE);
  }

  @Override
  protected void consume(Table batch) throws IOException {
    int from = 0;
    for (int to : PagedTable.pageEnds(batch)) {
      addPage(batch, from, to);
      from = to;
    }
  }

  @Override
  protected void finishInput() throws IOException {
    if (buffer != null) {
      sort(buffer);
    }
    if (!runs.isEmpty() && (wouldReadTooFarAhead() || !canMerge(runs))) {
      spill();
      reduceRuns();
    }
    lastRun = new LastRun();
    if (runs.size() == 1 && buffer == null) {
      lastRun.rest = runs.remove(0);
    } else if (!runs.isEmpty()) {
      List<TableStream> all = new ArrayList<>(runs);
      all.add(lastRun);
      merge = new SortedMerge(all, types, keys);
    }
  }

  @Override
  protected @Nullable Table produce() throws IOException {
    if (buffer != null && step.needsRoom()) {
      spill();
    }
    while (true) {
      Table batch = merge != null ? merge.next() : Objects.requireNonNull(lastRun).next();
      if (batch == null) {
        return null;
      }
      rowsLeft -= batch.rows();
      Table reduced = step.reduce(batch, rowsLeft == 0);
      if (reduced.rows() > 0) {
        return reduced;
      }
    }
  }

  @Override
  protected boolean isDrained() {
    return rowsLeft == 0;
  }

  @Override
  protected void spill() throws IOException {
    step.dropOutput();
    if (lastRun != null) {
      lastRun.batch = new Table(types);
    }
    if (merge != null) {
      merge.dropOutput();
    }
    SortBuffer rows = buffer;
    if (rows == null) {
      return;
    }
    countSpill(rows.heapBytes());
    sort(rows);
    SpillFile run = write(new LastRun());
    if (lastRun == null) {
      runs.add(run);
    } else {
      lastRun.rest = run;
    }
  }

  @Override
  protected void spillBuffersToo() throws IOException {
    spill();
    if (merge != null) {
      Objects.requireNonNull(lastRun).rest = write(merge);
      merge = null;
      runs.clear();
    }
  }

  @Override
  protected long heapBytes() {
    return step.heapBytes()
        + (buffer == null ? 0 : buffer.heapBytes())
        + (lastRun == null ? 0 : lastRun.batch.heapBytes())
        + (merge == null ? 0 : merge.heapBytes());
  }

  @Override
  protected void free() {
    step = GroupStep.NONE;
    runs.clear();
    buffer = null;
    lastRun = null;
    merge = null;
  }

  private void addPage(Table batch, int from, int to) throws IOException {
    SortBuffer rows = buffer == null ? new SortBuffer(types, keys, step.newRunFilter()) : buffer;
    buffer = rows;
    rows.addPage(batch, from, to);
    rowsLeft += to - from;
    long bytes = notePeak();
    if (rows.isFull()
        || rows.rows() >= forceSpillRows
        || bytes >= forceSpillBytes
        || !reserve(heapBytes() + bytesToSpill(rows.longestRowBytes()))) {
      spill();
    }
  }

  private void sort(SortBuffer rows) {
    long start = System.nanoTime();
    int unfiltered = rows.rows();
    rows.sort();
    rowsLeft -= unfiltered - rows.rows();
    countTimeSince(start);
  }

  private boolean canMerge(List<SpillFile> some) throws IOException {
    LongSummaryStatistics reads =
        some.stream().mapToLong(SpillFile::bytesToRead).summaryStatistics();
    return some.size() <= MAX_RUNS
        && reserve(heapBytes() + reads.getSum() + bytesToSpill(reads.getMax()));
  }

  /** A single run needs no merge, and so is never read ahead. */
  private boolean wouldReadTooFarAhead() {
    long bytes =
        runs.stream().mapToLong(SpillFile::bytesToRead).sum()
            + (buffer == null ? 0 : buffer.longestRowBytes());
    return (runs.size() > 1 || buffer != null)
        && bytes > Math.max(LAST_MERGE_BYTES, stats().peakBytes() / 8);
  }

  /** Merges neighboring runs, which keeps ties in order, until one merge can read all the rest. */
  private void reduceRuns() throws IOException {
    int first = 0;
    while (wouldReadTooFarAhead() || (runs.size() > 2 && !canMerge(runs))) {
      int end = first + 2;
      while (end < runs.size() && canMerge(runs.subList(first, end + 1))) {
        end++;
      }
      List<SpillFile> group = runs.subList(first, end);
      SpillFile merged = write(new SortedMerge(List.copyOf(group), types, keys));
      group.clear();
      runs.add(first, merged);
      first = first + 2 < runs.size() ? first + 1 : 0;
    }
  }

  private SpillFile write(TableStream rows) throws IOException {
    SpillFile file = spills.newFile(types);
    for (Table batch = rows.next(); batch != null; batch = rows.next()) {
      file.write(batch);
    }
    file.finish();
    return file;
  }

  /** The rows that came last. They are in memory until a spill moves the unread ones to a file. */
  private final class LastRun implements TableStream {
    private Table batch = new Table(types);
    private @Nullable SpillFile rest;

    @Override
    public @Nullable Table next() throws IOException {
      SortBuffer rows = buffer;
      if (rows == null) {
        return rest == null ? null : rest.next();
      }
      Table next = rows.drain(batch);
      if (rows.rows() == 0) {
        buffer = null;
      }
      return next;
    }

    /** The sort frees its rows. */
    @Override
    public void close() {}
  }
}
