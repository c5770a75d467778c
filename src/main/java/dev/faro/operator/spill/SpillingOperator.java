package dev.faro.operator.spill;

import dev.faro.column.Table;
import dev.faro.memory.HeapBudget;
import dev.faro.memory.HeapSize;
import dev.faro.memory.Reservation;
import dev.faro.memory.SharedBudget;
import dev.faro.operator.Operator;
import dev.faro.operator.TableStream;
import dev.faro.util.Thresholds;
import java.io.Flushable;
import java.io.IOException;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryMode;
import org.jspecify.annotations.Nullable;

/**
 * The base of an operator that reads all its input before it gives any output, and that spills when
 * its memory is refused or is needed by another consumer. It keeps the operator's reservation equal
 * to the heap that the operator holds.
 *
 * <p>Any thread of the task may ask for a spill at any time, also while the output is being read.
 * So every abstract method is called with {@link Reservation#lock} held. That lock is not held
 * while the input is awaited.
 */
public abstract class SpillingOperator implements Operator {
  /** Kept even if Spark grants nothing, or a starved task would write a file for each batch. */
  private static final long MIN_BYTES = Thresholds.of(4 << 20, 512);

  private static final SharedBudget OFF_HEAP_BUDGET =
      new SharedBudget(HeapBudget.OPERATORS_WITH_OFF_HEAP.bytes());

  protected final SpillSpace spills;

  private final TaskContext task;
  private final Reservation reservation;
  private final boolean offHeap;
  private final SharedBudget.Share share = OFF_HEAP_BUDGET.newShare();
  private @Nullable TableStream input;
  private @Nullable Throwable failedSpill;
  private boolean closed;
  private boolean countedAsUnreserved;
  private long inputRows;
  private long outputRows;
  private long nanos;
  private long peakBytes;
  private long spilledBytes;

  /**
   * The buffers that it holds although they were refused or given up. Asking for them again at each
   * batch would make the other operators of its task spill each batch.
   */
  private long unreservedBytes;

  /** The size of the last output if it was a very long row, of which its consumer has a copy. */
  private long copiedBytes;

  protected SpillingOperator(TaskContext task, TableStream input) {
    this.task = task;
    this.input = input;
    this.spills = new SpillSpace(task);
    this.reservation = new Reservation(task, forFaro -> spillNow(this::spill, forFaro));
    this.offHeap = task.taskMemoryManager().getTungstenMemoryMode() == MemoryMode.OFF_HEAP;
  }

  /** Takes in one table, which is only lent. */
  protected abstract void consume(Table batch) throws IOException;

  /** Is called once, after the last table of the input. */
  protected abstract void finishInput() throws IOException;

  /** Returns the next table of the output, or null at its end. */
  protected abstract @Nullable Table produce() throws IOException;

  /** Whether the table that was last produced is known to be the last. */
  protected abstract boolean isDrained();

  /** Moves the rows that are in memory to disk, and leaves the last output to its reader alone. */
  protected abstract void spill() throws IOException;

  /** Also frees the buffers that a spill keeps for reading, at the cost of writing rows again. */
  protected void spillBuffersToo() throws IOException {
    spill();
  }

  /** The heap that the operator holds, apart from the buffers of its spill files. */
  protected abstract long heapBytes();

  /** Drops every reference to rows, since Spark keeps the operator until its task ends. */
  protected abstract void free();

  @Override
  public final @Nullable Table next() throws IOException {
    task.killTaskIfInterrupted();
    readInput();
    Table output;
    boolean ended = false;
    synchronized (reservation.lock()) {
      output = isOpen() ? produce() : null;
      outputRows += output == null ? 0 : output.rows();
      // A reader that knows how many rows to expect never asks for more.
      if (output == null || isDrained()) {
        ended = true;
        notePeak();
      } else {
        long bytes = output.rows() == 1 ? output.gatheredRowBytes()[0] : 0;
        copiedBytes = bytes > MIN_BYTES ? HeapSize.ofArray(bytes) : 0;
        limitUnreservedOperators(updateReservation());
      }
    }
    if (ended) {
      close();
    }
    return output;
  }

  @Override
  public final Stats stats() {
    synchronized (reservation.lock()) {
      return new Stats(inputRows, outputRows, nanos, peakBytes, spilledBytes, 0);
    }
  }

  @Override
  public final void close() {
    TableStream unread;
    synchronized (reservation.lock()) {
      if (closed) {
        return;
      }
      closed = true;
      unread = input;
      input = null;
      UnreservedOperators.remove(task, this);
      free();
      reservation.close();
      share.set(0);
      spills.close();
    }
    if (unread != null) {
      unread.close();
    }
  }

  /**
   * Returns whether the operator may hold this many bytes in all. It may have been made to {@link
   * #spill} by the time this returns.
   */
  protected final boolean reserve(long bytes) throws IOException {
    long total = bytes + bufferBytes();
    boolean withinBudget = !offHeap || share.tryGrowTo(total);
    boolean granted = total > Reservation.STEP_BYTES && withinBudget && reservation.growTo(total);
    requireNoFailedSpill();
    return granted || total <= MIN_BYTES;
  }

  /**
   * The heap that a spill takes for a moment if a row is this long: the row may be gathered, and is
   * encoded and compressed, each time into an array of its own. It matters only for a very long
   * row.
   */
  protected static long bytesToSpill(long longestRowBytes) {
    return longestRowBytes > MIN_BYTES ? 3 * HeapSize.ofArray(longestRowBytes) : 0;
  }

  /** Reports rows of this size in memory as spilled. */
  protected final void countSpill(long bytes) {
    spilledBytes += bytes;
    task.taskMetrics().incMemoryBytesSpilled(bytes);
  }

  /** Reports the time since a value of {@link System#nanoTime} as the algorithm's own. */
  protected final void countTimeSince(long start) {
    nanos += System.nanoTime() - start;
  }

  /** Notes the heap that is held now for the peak. Call it before a step that frees memory. */
  protected final long notePeak() {
    long bytes = heapBytes() + bufferBytes();
    peakBytes = Math.max(peakBytes, bytes);
    return bytes;
  }

  /** A copy replaces a row that came from a spill file, which still counts that row. */
  private long bufferBytes() {
    return Math.max(spills.heapBytes(), copiedBytes);
  }

  private void readInput() throws IOException {
    for (TableStream open = input; open != null; open = input) {
      Table batch = open.next();
      synchronized (reservation.lock()) {
        if (!isOpen()) {
          return;
        } else if (batch == null) {
          input = null;
          finishInput();
        } else {
          inputRows += batch.rows();
          consume(batch);
        }
        updateReservation();
      }
    }
  }

  private void limitUnreservedOperators(long heldBytes) throws IOException {
    if (!countedAsUnreserved && (heldBytes <= MIN_BYTES || unreservedBytes > 0)) {
      countedAsUnreserved = true;
      SpillingOperator oldest = UnreservedOperators.add(task, this);
      if (oldest != null) {
        oldest.countedAsUnreserved = false;
        oldest.spillNow(oldest::spillBuffersToo, /* keepReserved= */ true);
      }
    }
  }

  /** Returns the bytes held. An operator cannot do with fewer, so a refusal does not stop it. */
  private long updateReservation() {
    long bytes = notePeak();
    share.set(bytes);
    if (reservation.getUsed() > bytes + 2 * Reservation.STEP_BYTES) {
      reservation.shrinkTo(bytes);
    } else if (bytes > unreservedBytes + Reservation.STEP_BYTES) {
      unreservedBytes = reservation.growTo(bytes) ? 0 : bytes;
    }
    return bytes;
  }

  /**
   * The buffers that remain are given up to Spark's consumers. Spark's own operators reserve
   * nothing for theirs, and a consumer that fits beside those must fit beside this one. They stay
   * reserved against Faro's other operators, or a chain of them would each fill the pool beside all
   * such buffers.
   */
  private void spillNow(Flushable spill, boolean keepReserved) throws IOException {
    requireNoFailedSpill();
    try {
      spill.flush();
    } catch (IOException | RuntimeException | Error e) {
      // The consumer that asked may carry on, but an operator with half-written rows cannot.
      failedSpill = e;
      throw e;
    }
    unreservedBytes = notePeak();
    share.set(unreservedBytes);
    reservation.shrinkTo(keepReserved ? unreservedBytes : 0);
  }

  private boolean isOpen() throws IOException {
    requireNoFailedSpill();
    return !closed;
  }

  private void requireNoFailedSpill() throws IOException {
    if (failedSpill != null) {
      throw new IOException("An earlier spill failed: " + failedSpill, failedSpill);
    }
  }
}
