package dev.faro.operator.hash;

import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;

/**
 * An open-addressing index from hash to id, with linear probing. Its callers compare the keys.
 * Slots are in the order of their hashes, so growing reads and writes memory in order.
 */
final class HashIndex {
  static final int NONE = -1;

  private static final int MIN_IDS = Thresholds.of(31, 1);

  /** Each slot holds a hash in its high half, and its id plus one in its low half. */
  private long[] slots = new long[slotsFor(MIN_IDS)];

  /** The most that it takes beyond {@link #heapBytes} while it grows to hold so many ids. */
  long growthBytes(int ids) {
    return hasRoomFor(ids) ? 0 : HeapSize.ofArray((long) Long.BYTES * slotsFor(ids));
  }

  long heapBytes() {
    return HeapSize.of(slots);
  }

  void makeRoom(int ids) {
    if (hasRoomFor(ids)) {
      return;
    }
    long[] old = slots;
    slots = new long[slotsFor(ids)];
    for (long entry : old) {
      if (entry != 0) {
        int slot = home((int) (entry >>> Integer.SIZE));
        while (slots[slot] != 0) {
          slot = after(slot);
        }
        slots[slot] = entry;
      }
    }
  }

  /** The first slot that has this hash or is free. */
  int first(int hash) {
    return from(home(hash), hash);
  }

  /** The next slot that has this hash or is free. */
  int next(int slot, int hash) {
    return from(after(slot), hash);
  }

  /** What the slot that is tried first holds, with no branch that waits for it. */
  long peek(int hash) {
    return slots[home(hash)];
  }

  /** Returns {@link #NONE} if the slot is free. */
  int idAt(int slot) {
    return (int) slots[slot] - 1;
  }

  void put(int slot, int hash, int id) {
    slots[slot] = ((long) hash << Integer.SIZE) | (id + 1L);
  }

  /** At most half of the slots are ever taken. */
  private boolean hasRoomFor(int ids) {
    return 2L * ids <= slots.length;
  }

  private int home(int hash) {
    return (int) ((Integer.toUnsignedLong(hash) * slots.length) >>> Integer.SIZE);
  }

  private int from(int start, int hash) {
    int slot = start;
    while (slots[slot] != 0 && (int) (slots[slot] >>> Integer.SIZE) != hash) {
      slot = after(slot);
    }
    return slot;
  }

  private int after(int slot) {
    return slot + 1 == slots.length ? 0 : slot + 1;
  }

  /** Two less than a power of two, so that the array with its header fills whole G1 regions. */
  private static int slotsFor(int ids) {
    return 4 * Integer.highestOneBit(ids) - 2;
  }
}
