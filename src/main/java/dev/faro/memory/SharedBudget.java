package dev.faro.memory;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A number of bytes that users who come and go share. A user may grow only until it holds as much
 * as is left free, so the sum stays within the budget and a later user still finds room.
 */
public final class SharedBudget {
  private final long bytes;
  private final AtomicLong held = new AtomicLong();

  public SharedBudget(long bytes) {
    this.bytes = bytes;
  }

  public Share newShare() {
    return new Share();
  }

  /** What one user holds. Each share is for one thread at a time. */
  public final class Share {
    private long own;

    private Share() {}

    /** Whether this user may grow to hold so many bytes in all. */
    public boolean allows(long total) {
      return total <= (bytes - (held.get() - own)) / 2;
    }

    /** Records what this user holds now, which must be zero in the end. */
    public void set(long total) {
      held.addAndGet(total - own);
      own = total;
    }
  }
}
