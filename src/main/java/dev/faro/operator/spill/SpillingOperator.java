package dev.faro.operator.spill;

import dev.faro.util.Thresholds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.jspecify.annotations.Nullable;

/**
 * Holds an operator's rows as Spark's execution memory, and writes them out when that is wanted,
 * even while they are being read. Any thread may want it, so they are guarded by the lock under
 * which Spark asks.
 */
public abstract class SpillingOperator extends MemoryConsumer {
  /** So much is asked for at least, since each request takes a lock of the whole executor. */
  protected static final long STEP_BYTES = Thresholds.of(1 << 20, 128);

  protected final TaskContext task;
  private final List<SpillFile> files = new ArrayList<>();
  private @Nullable IOException failedSpill;
  private long peakBytes;
  private long spilledBytes;

  protected SpillingOperator(TaskContext task) {
    super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
    this.task = task;
  }

  /** Calls {@link #writeFile} with the rows that are in memory, if there are any. */
  protected abstract void writeOut() throws IOException;

  /** Forgets the rows that are in memory. */
  protected abstract void drop();

  @Override
  public final long spill(long size, MemoryConsumer trigger) throws IOException {
    synchronized (taskMemoryManager) {
      long held = getUsed();
      if (trigger != this) {
        writeOut();
      }
      return held - getUsed();
    }
  }

  public final long peakBytes() {
    synchronized (taskMemoryManager) {
      return peakBytes;
    }
  }

  public final long spilledBytes() {
    synchronized (taskMemoryManager) {
      return spilledBytes;
    }
  }

  public final void close() {
    synchronized (taskMemoryManager) {
      release();
      files.forEach(SpillFile::close);
      files.clear();
    }
  }

  /** Asks for what it lacks of so many bytes, and returns whether it then has them. */
  protected final boolean reserve(long bytes) {
    if (bytes > getUsed()) {
      acquireMemory(Math.max(STEP_BYTES, bytes - getUsed()));
    }
    return bytes <= getUsed();
  }

  protected final void notePeak(long bytes) {
    peakBytes = Math.max(peakBytes, bytes);
  }

  protected final void keepOnly(long bytes) {
    if (getUsed() > bytes) {
      freeMemory(getUsed() - bytes);
    }
  }

  protected final void release() {
    drop();
    keepOnly(0);
  }

  /** Moves all the rows that are in memory to a new file. */
  protected final void writeFile(RowSource source, int rows, int fields, long bytes)
      throws IOException {
    requireWhole();
    // The consumer that asked may carry on after an error, but half-written rows cannot.
    failedSpill = new IOException("An earlier spill of this operator failed");
    SpillFile file = new SpillFile(rows, fields);
    files.add(file);
    task.taskMetrics().incDiskBytesSpilled(file.write(source));
    task.taskMetrics().incMemoryBytesSpilled(bytes);
    failedSpill = null;
    spilledBytes += bytes;
    release();
  }

  /** In the order of their writing. */
  protected final List<RowSource> files() {
    return List.copyOf(files);
  }

  protected final void requireWhole() throws IOException {
    if (failedSpill != null) {
      throw failedSpill;
    }
  }
}
