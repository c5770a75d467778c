package dev.faro.memory;

/**
 * A number of bytes that users who come and go share. A user may grow only until it holds as much
 * as is left free, so the sum stays within the budget and a later user still finds room.
 */
public final class SharedBudget {
  private final long bytes;
  private long held;

  public SharedBudget(long bytes) {
    this.bytes = bytes;
  }

  public Share newShare() {
    return new Share();
  }

  /** What one user holds. */
  public final class Share {
    private long own;

    private Share() {}

    /** Claims so many bytes in all, and returns true, if this user may grow that far. */
    public boolean tryGrowTo(long total) {
      synchronized (SharedBudget.this) {
        boolean allowed = total <= (bytes - (held - own)) / 2;
        if (allowed) {
          set(total);
        }
        return allowed;
      }
    }

    /** Records what this user holds now, which must be zero in the end. */
    public void set(long total) {
      synchronized (SharedBudget.this) {
        held += total - own;
        own = total;
      }
    }
  }
}
