package dev.faro.operator.sort;

import dev.faro.memory.HeapSize;
import dev.faro.util.Thresholds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stable radix sort of row ids, which starts at the highest bit in which their words differ. */
final class RadixSort {
  /** One step of the order. Rows that tie in all its words are ordered by the next level. */
  interface Level {
    /** Sets the word at this depth for each of a range of ids. */
    void load(int[] ids, long[] words, int from, int to, int depth);

    /** Whether rows that share this word have another at the next depth. */
    boolean continues(long word, int depth);
  }

  private static final int MAX_DIGIT_BITS = 11;
  private static final int INSERTION_SORT_ROWS = Thresholds.of(24, 3);

  private final List<Level> levels;
  private final int[] ids;
  private final long[] words;
  private final int[] spareIds;
  private final long[] spareWords;
  private final byte @Nullable [] equalLevels;
  private final List<int[]> bucketsAtDepth = new ArrayList<>();

  private RadixSort(int[] ids, List<Level> levels, byte @Nullable [] equalLevels) {
    this.equalLevels = equalLevels;
    this.levels = levels;
    this.ids = ids;
    this.words = new long[ids.length];
    this.spareIds = new int[ids.length];
    this.spareWords = new long[ids.length];
  }

  /** The heap that sorting takes beside the ids: their words, and room to move both. */
  static long heapBytes(int rows) {
    return 2 * HeapSize.ofArray((long) Long.BYTES * rows)
        + HeapSize.ofArray((long) Integer.BYTES * rows);
  }

  /**
   * @param equalLevels if given, gets for each sorted row how many leading levels tie with the row
   *     before. There must then be fewer than 128 levels.
   */
  static void sort(int[] ids, List<Level> levels, byte @Nullable [] equalLevels) {
    new RadixSort(ids, levels, equalLevels).sortLevel(0, ids.length, 0, 0);
  }

  /** It loops for a tie of over half the rows and recurses for others, so the stack stays short. */
  private void sortLevel(int from, int to, int level, int depth) {
    while (to - from > 1) {
      if (equalLevels != null && depth == 0) {
        Arrays.fill(equalLevels, from + 1, to, (byte) level);
      }
      if (level == levels.size()) {
        return;
      }
      Level key = levels.get(level);
      key.load(ids, words, from, to, depth);
      sortWords(from, to, 0);
      int size = to - from;
      int longFrom = 0;
      int longTo = 0;
      for (int start = from, end = from; start < to; start = end) {
        while (end < to && words[end] == words[start]) {
          end++;
        }
        if (2L * (end - start) > size) {
          longFrom = start;
          longTo = end;
        } else if (end - start > 1 && key.continues(words[start], depth)) {
          sortLevel(start, end, level, depth + 1);
        } else if (end - start > 1) {
          sortLevel(start, end, level + 1, 0);
        }
      }
      boolean deeper = longTo > 0 && key.continues(words[longFrom], depth);
      level += deeper ? 0 : 1;
      depth = deeper ? depth + 1 : 0;
      from = longFrom;
      to = longTo;
    }
  }

  private void sortWords(int from, int to, int depth) {
    if (to - from <= INSERTION_SORT_ROWS) {
      insert(from, to);
      return;
    }
    long min = words[from];
    long max = min;
    for (int i = from + 1; i < to; i++) {
      min = Math.min(min, words[i]);
      max = Math.max(max, words[i]);
    }
    // The difference may wrap around, and is read as unsigned.
    int rangeBits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    if (rangeBits == 0) {
      return;
    }
    int digitBits =
        Math.min(
            rangeBits,
            Math.min(MAX_DIGIT_BITS, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(to - from)));
    int shift = rangeBits - digitBits;
    if (depth == bucketsAtDepth.size()) {
      bucketsAtDepth.add(new int[1 << MAX_DIGIT_BITS]);
    }
    int[] ends = bucketsAtDepth.get(depth);
    distribute(from, to, min, shift, ends, 1 << digitBits);
    for (int bucket = 0, start = from; shift > 0 && start < to; start = ends[bucket++]) {
      if (ends[bucket] - start > 1) {
        sortWords(start, ends[bucket], depth + 1);
      }
    }
  }

  /** Leaves the end of each bucket in {@code next}. */
  private void distribute(int from, int to, long min, int shift, int[] next, int buckets) {
    Arrays.fill(next, 0, buckets, 0);
    for (int i = from; i < to; i++) {
      next[(int) ((words[i] - min) >>> shift)]++;
    }
    for (int bucket = 0, start = from; bucket < buckets; bucket++) {
      int size = next[bucket];
      next[bucket] = start;
      start += size;
    }
    // The start of the spare arrays serves every range, and so stays in the cache.
    for (int i = from; i < to; i++) {
      int target = next[(int) ((words[i] - min) >>> shift)]++ - from;
      spareWords[target] = words[i];
      spareIds[target] = ids[i];
    }
    System.arraycopy(spareWords, 0, words, from, to - from);
    System.arraycopy(spareIds, 0, ids, from, to - from);
  }

  private void insert(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int id = ids[i];
      int at = i;
      for (; at > from && words[at - 1] > word; at--) {
        words[at] = words[at - 1];
        ids[at] = ids[at - 1];
      }
      words[at] = word;
      ids[at] = id;
    }
  }
}
