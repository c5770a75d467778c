package dev.faro.operator.aggregate;

import dev.faro.util.Thresholds;

/**
 * Finds numbered things by their hashes, with linear probing. Its user compares the things. A slot
 * is chosen by a hash's high bits, so growing reads and writes in order.
 */
final class HashIndex {
  static final int NONE = -1;

  private static final int MIN_SLOTS = Thresholds.of(64, 4);

  /** A hash, and then one more than its id. */
  private long[] slots = new long[MIN_SLOTS];

  private int shift = shiftFor(MIN_SLOTS);

  /** The most that holding so many ids takes, which is while it grows to them. */
  long bytesWith(int ids) {
    int wanted = slotsFor(ids);
    return bytes() + (wanted > slots.length ? (long) Long.BYTES * wanted : 0);
  }

  long bytes() {
    return (long) Long.BYTES * slots.length;
  }

  void makeRoom(int ids) {
    if (2L * ids <= slots.length) {
      return;
    }
    long[] old = slots;
    slots = new long[slotsFor(ids)];
    shift = shiftFor(slots.length);
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> Integer.SIZE) >>> shift;
        while (slots[slot] != 0) {
          slot = after(slot);
        }
        slots[slot] = entry;
      }
    }
  }

  /** The first slot that has this hash or is free. */
  int first(int hash) {
    return from(hash >>> shift, hash);
  }

  /** The next slot that has this hash or is free. */
  int next(int slot, int hash) {
    return from(after(slot), hash);
  }

  /** What the slot that is tried first holds, with no branch that waits for it. */
  long peek(int hash) {
    return slots[hash >>> shift];
  }

  /** {@link #NONE} if the slot is free. */
  int idAt(int slot) {
    return (int) slots[slot] - 1;
  }

  void put(int slot, int hash, int id) {
    slots[slot] = ((long) hash << Integer.SIZE) | (id + 1L);
  }

  private int from(int start, int hash) {
    int slot = start;
    while (slots[slot] != 0 && (int) (slots[slot] >>> Integer.SIZE) != hash) {
      slot = after(slot);
    }
    return slot;
  }

  private int after(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  /** At most half are taken. */
  private static int slotsFor(int ids) {
    return Integer.highestOneBit(Math.max(MIN_SLOTS / 2, ids) * 2 - 1) * 2;
  }

  private static int shiftFor(int slots) {
    return Integer.numberOfLeadingZeros(slots) + 1;
  }
}
