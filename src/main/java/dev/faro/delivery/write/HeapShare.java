package dev.faro.delivery.write;

import dev.faro.memory.HeapBudget;
import java.util.concurrent.atomic.AtomicInteger;

/** Divides the heap budget of an executor's write buffers equally among its running map tasks. */
public final class HeapShare {
  private final long bytes = HeapBudget.WRITE_BUFFERS.bytes();
  private final AtomicInteger users = new AtomicInteger();

  /** What each map task may buffer at present. */
  public long bytesPerUser() {
    return bytes / Math.max(1, users.get());
  }

  public void join() {
    users.incrementAndGet();
  }

  public void leave() {
    users.decrementAndGet();
  }
}
