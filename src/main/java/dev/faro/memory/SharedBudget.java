package dev.faro.memory;

import java.util.concurrent.atomic.AtomicInteger;

/** Divides a {@link HeapBudget} equally among its current users. It is thread-safe. */
public class SharedBudget {
  private final long bytes;
  private final AtomicInteger users = new AtomicInteger();

  public SharedBudget(HeapBudget budget) {
    this.bytes = budget.bytes();
  }

  /** What each user may hold at present. */
  public final long bytesPerUser() {
    return bytes / Math.max(1, users.get());
  }

  public final void join() {
    users.incrementAndGet();
  }

  public final void leave() {
    users.decrementAndGet();
  }
}
