package dev.faro.operator.spill;

import dev.faro.column.Table;
import dev.faro.column.TablePages;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Rows that are added once and then read any number of times. The first are kept in memory, and the
 * others in a spill file, so it takes too little memory to reserve any.
 */
public final class ReplayBuffer implements AutoCloseable {
  private final TaskContext task;
  private final SpillSpace space;
  private Table head;
  private @Nullable SpillFile rest;
  private boolean closed;
  private long spilledBytes;

  public ReplayBuffer(TaskContext task, List<DataType> types) {
    this.task = task;
    this.space = new SpillSpace(task);
    this.head = new Table(types);
  }

  /** Forgets its rows. */
  public synchronized void clear() {
    head = new Table(head.types());
    space.close();
    rest = null;
  }

  public synchronized void add(Table batch, int from, int to) throws IOException {
    if (head.rows() == 0 || head.usedBytes() < TablePages.GATHER_BYTES) {
      head.appendRange(batch, from, to - from);
    } else if (!closed && from < to) {
      Table part = new Table(head.types());
      part.appendRange(batch, from, to - from);
      if (rest == null) {
        if (spilledBytes == 0) {
          // Its owner may be dropped half read.
          SpillSpace files = space;
          task.addTaskCompletionListener((TaskCompletionListener) ended -> files.close());
        }
        rest = space.newFile(head.types());
      }
      rest.write(part);
      spilledBytes += part.usedBytes();
      task.taskMetrics().incMemoryBytesSpilled(part.usedBytes());
    }
  }

  /** The first rows. They do not change until the buffer is cleared or more are added. */
  public Table head() {
    return head;
  }

  /** Starts to read the rows after the {@link #head}. No more may be added. */
  public synchronized void rewind() throws IOException {
    if (rest != null) {
      rest.finish();
      rest.rewind();
    }
  }

  public synchronized boolean hasNext() throws IOException {
    boolean more = rest != null && rest.hasNext();
    // The task's end deletes the file, and a thread that feeds Python may still be reading.
    if (closed || task.isCompleted()) {
      throw new IOException("The task ended before its output had been read");
    }
    return more;
  }

  /** Returns the next of those rows, which are lent until the next call. */
  public synchronized Table next() throws IOException {
    return Objects.requireNonNull(Objects.requireNonNull(rest).next());
  }

  public synchronized long heapBytes() {
    return head.heapBytes() + space.heapBytes();
  }

  /** The size in memory of all that it has spilled. */
  public synchronized long spilledBytes() {
    return spilledBytes;
  }

  @Override
  public synchronized void close() {
    closed = true;
    space.close();
    rest = null;
  }
}
