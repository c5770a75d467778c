package dev.faro.memory;

import dev.faro.util.Thresholds;
import java.io.IOException;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.jspecify.annotations.Nullable;

/**
 * An amount of a task's execution memory that is reserved for heap arrays. It always comes from the
 * on-heap pool, also when {@code spark.memory.offHeap.enabled} is set.
 *
 * <p>It is not thread-safe. Spark asks for a spill on whichever thread of the task runs short,
 * while that thread holds {@link #lock}.
 */
public final class Reservation extends MemoryConsumer {
  /** The smallest request, since each one takes a lock that the whole executor shares. */
  public static final long STEP_BYTES = Thresholds.of(1 << 20, 256);

  /** What the owner of a reservation does when another consumer needs its memory. */
  public interface Spiller {
    /**
     * Frees what it can, and shrinks the reservation accordingly.
     *
     * @param forFaro whether another reservation asks, which can bear a refusal, and not one of
     *     Spark's consumers, which may fail its task
     */
    void spill(boolean forFaro) throws IOException;
  }

  private @Nullable Spiller spiller;
  private long peakBytes;

  public Reservation(TaskContext task, Spiller spiller) {
    super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
    this.spiller = spiller;
  }

  /** The monitor that Spark holds while it grants memory or asks for a spill. */
  public Object lock() {
    return taskMemoryManager;
  }

  /**
   * Asks Spark for enough to hold this total, and returns whether the reservation now holds it. A
   * partial grant is kept.
   *
   * <p>The spiller may run before this returns: Spark makes other consumers spill, and one of them
   * may ask for memory in order to do so.
   */
  public boolean growTo(long bytes) {
    if (bytes > getUsed() && spiller != null) {
      long request = Math.min(Math.max(STEP_BYTES, bytes - getUsed()), mostToAskFor());
      if (request > 0) {
        acquireMemory(request);
        peakBytes = Math.max(peakBytes, getUsed());
      }
    }
    return bytes <= getUsed();
  }

  /** Gives back whatever exceeds this total. */
  public void shrinkTo(long bytes) {
    if (getUsed() > bytes) {
      freeMemory(getUsed() - bytes);
    }
  }

  /** The most that it has held. */
  public long peakBytes() {
    return peakBytes;
  }

  /**
   * Gives everything back for good. Spark keeps each consumer until its task ends, so this also
   * drops the reference to the owner.
   */
  public void close() {
    spiller = null;
    shrinkTo(0);
  }

  /** The owner's own request is refused instead, and the owner then decides what to spill. */
  @Override
  public long spill(long size, MemoryConsumer trigger) throws IOException {
    Spiller owner = spiller;
    if (trigger == this || owner == null) {
      return 0;
    }
    long before = getUsed();
    owner.spill(trigger instanceof Reservation);
    return before - getUsed();
  }

  /**
   * Spark evicts cached blocks to grant execution memory. With off-heap memory its own operators
   * never take any of the heap, so if a block could be evicted, Faro asks only for what is free.
   */
  private long mostToAskFor() {
    if (taskMemoryManager.getTungstenMemoryMode() == MemoryMode.ON_HEAP) {
      return Long.MAX_VALUE;
    }
    MemoryManager pools = SparkEnv.get().memoryManager();
    long cached = pools.onHeapStorageMemoryUsed();
    long unified = pools.maxOnHeapStorageMemory() + pools.onHeapExecutionMemoryUsed();
    double neverEvicted =
        unified * (Double) SparkEnv.get().conf().get(package$.MODULE$.MEMORY_STORAGE_FRACTION());
    return cached <= neverEvicted ? Long.MAX_VALUE : pools.maxOnHeapStorageMemory() - cached;
  }
}
