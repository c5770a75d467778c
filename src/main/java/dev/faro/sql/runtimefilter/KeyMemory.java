package dev.faro.sql.runtimefilter;

import dev.faro.memory.HeapBudget;
import java.util.concurrent.Semaphore;

/**
 * Reserves heap for one {@link KeySet}, out of the budget that all key sets of a JVM share. Spark's
 * memory manager cannot grant it, since the driver has no execution memory.
 */
final class KeyMemory {
  private static final int KIB = 1 << 10;
  private static final Semaphore HEAP_SHARE =
      new Semaphore(Math.toIntExact(HeapBudget.RUNTIME_FILTER_KEYS.bytes() / KIB));

  private final Semaphore freeKib;
  private int heldKib;

  KeyMemory() {
    this(HEAP_SHARE);
  }

  KeyMemory(Semaphore freeKib) {
    this.freeKib = freeKib;
  }

  /** Changes the reservation to this many bytes, and returns false if they are not free. */
  boolean resize(long bytes) {
    int wanted = (int) ((bytes + KIB - 1) / KIB);
    if (wanted <= heldKib) {
      freeKib.release(heldKib - wanted);
    } else if (!freeKib.tryAcquire(wanted - heldKib)) {
      return false;
    }
    heldKib = wanted;
    return true;
  }
}
