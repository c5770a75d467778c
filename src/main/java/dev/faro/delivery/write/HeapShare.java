package dev.faro.delivery.write;

import dev.faro.memory.HeapBudget;
import dev.faro.memory.SharedBudget;

/** The part of the heap that the write buffers of an executor share. */
public final class HeapShare extends SharedBudget {
  public HeapShare() {
    super(HeapBudget.WRITE_BUFFERS);
  }
}
