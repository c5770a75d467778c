package dev.faro.sql.runtimefilter;

import dev.faro.util.Thresholds;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Holds the distinct key hashes of one side of a join, in a map task or on the driver. A small set
 * is exact. A large one is a Bloom filter with room for the most keys allowed, so its memory is
 * bounded, and the sets of different tasks can be merged. A set that passes a limit forgets its
 * hashes.
 */
final class KeySet {
  private static final int MAX_EXACT_KEYS = Thresholds.of(1 << 19, 8);
  private static final int MAX_WORDS = Thresholds.of(1 << 25, 256);
  private static final int MIN_SLOTS = 16;
  private static final int[] NO_SLOTS = {};

  /** What a task sends to the driver: its hashes, the words of its Bloom filter, or a reason. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Report(int[] hashes, long @Nullable [] words, @Nullable NoFilterReason reason)
      implements Serializable {
    static Report of(NoFilterReason reason) {
      return new Report(NO_SLOTS, null, reason);
    }

    long bytes() {
      return (long) Integer.BYTES * hashes.length
          + (words == null ? 0 : (long) Long.BYTES * words.length);
    }
  }

  private final int limit;
  private final int bloomWords;
  private final KeyMemory memory;

  /** Open addressing by a hash's high bits. Zero marks a free slot, so every filter passes zero. */
  private int[] slots = NO_SLOTS;

  private @Nullable BloomFilter bloom;
  private int count;
  private @Nullable NoFilterReason reason;

  /**
   * @param maxKeys the limit of the whole join side, which is the same for all sets to be merged
   * @param limit the limit of this set
   */
  KeySet(int maxKeys, int limit, KeyMemory memory) {
    this.limit = limit;
    this.bloomWords = Math.min(MAX_WORDS, wordsFor(maxKeys));
    this.memory = memory;
  }

  /** The number of distinct hashes, which is an estimate for a large set. */
  int count() {
    return count;
  }

  /** Why the set has forgotten its hashes, or null if it has them. */
  @Nullable NoFilterReason reason() {
    return reason;
  }

  void add(int hash) {
    if (hash != 0 && hasRoomFor(1) && (bloom == null ? insert(hash) : bloom.add(hash))) {
      count++;
      checkLimit();
    }
  }

  void addAll(Report report) {
    if (report.reason != null) {
      abandon(report.reason);
    } else if (report.words == null) {
      // Hashes arrive in the order of their slots, and would cluster in a table that still grows.
      if (hasRoomFor(report.hashes.length)) {
        Arrays.stream(report.hashes).forEach(this::add);
      }
    } else if (hasRoomFor(MAX_EXACT_KEYS + 1)) {
      BloomFilter merged = Objects.requireNonNull(bloom);
      merged.addAll(new BloomFilter(report.words));
      count = merged.estimateKeys();
      checkLimit();
    }
  }

  Report report() {
    return new Report(
        Arrays.stream(slots).filter(hash -> hash != 0).toArray(),
        bloom == null ? null : bloom.words(),
        reason);
  }

  /** Returns a filter that is no larger than its keys need. The set must have its hashes. */
  BloomFilter toFilter() {
    BloomFilter filter =
        bloom == null
            ? filterOfSlots(count / BloomFilter.KEYS_PER_WORD + 1)
            : bloom.foldedTo(Math.min(bloomWords, wordsFor(count)));
    filter.add(0);
    return filter;
  }

  /** Forgets the hashes and gives their memory back. The first reason stays. */
  void abandon(NoFilterReason why) {
    reason = reason == null ? why : reason;
    slots = NO_SLOTS;
    bloom = null;
    memory.resize(0);
  }

  private void checkLimit() {
    if (count > limit) {
      abandon(NoFilterReason.TOO_MANY_KEYS);
    }
  }

  private boolean hasRoomFor(int more) {
    if (reason == null && bloom == null && 2L * (count + more) > slots.length) {
      grow(count + more);
    }
    return reason == null;
  }

  private void grow(int keys) {
    boolean exact = keys <= MAX_EXACT_KEYS;
    int length = exact ? powerOfTwo(Math.max(MIN_SLOTS, 2 * keys)) : bloomWords;
    long bytes = (long) length * (exact ? Integer.BYTES : Long.BYTES);
    if (!memory.resize(bytes + (long) Integer.BYTES * slots.length)) {
      abandon(NoFilterReason.NO_MEMORY);
      return;
    }
    if (exact) {
      int[] old = slots;
      slots = new int[length];
      for (int hash : old) {
        if (hash != 0) {
          insert(hash);
        }
      }
    } else {
      bloom = filterOfSlots(length);
      slots = NO_SLOTS;
    }
    memory.resize(bytes);
  }

  private boolean insert(int hash) {
    int mask = slots.length - 1;
    int slot = hash >>> Integer.numberOfLeadingZeros(mask);
    while (slots[slot] != hash) {
      if (slots[slot] == 0) {
        slots[slot] = hash;
        return true;
      }
      slot = (slot + 1) & mask;
    }
    return false;
  }

  private BloomFilter filterOfSlots(int words) {
    BloomFilter filter = new BloomFilter(new long[words]);
    for (int hash : slots) {
      if (hash != 0) {
        filter.add(hash);
      }
    }
    return filter;
  }

  private static int wordsFor(int keys) {
    return powerOfTwo(keys / BloomFilter.KEYS_PER_WORD + 1);
  }

  private static int powerOfTwo(int least) {
    return Integer.highestOneBit(2 * least - 1);
  }
}
