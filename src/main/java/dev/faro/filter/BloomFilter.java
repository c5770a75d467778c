package dev.faro.filter;

import java.io.Serializable;
import java.util.Collection;

/** A set of hashes that errs on about one absent hash in two hundred. A probe reads one word. */
final class BloomFilter implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int KEYS_PER_WORD = 4;
  private static final long MIX = 0x9E3779B97F4A7C15L;

  private final long[] words;

  private BloomFilter(long[] words) {
    this.words = words;
  }

  static BloomFilter of(Collection<int[]> hashes) {
    long count = hashes.stream().mapToLong(part -> part.length).sum();
    BloomFilter filter = new BloomFilter(new long[Math.toIntExact(count / KEYS_PER_WORD + 1)]);
    for (int[] part : hashes) {
      for (int hash : part) {
        filter.words[filter.wordOf(hash)] |= bitsOf(hash);
      }
    }
    return filter;
  }

  boolean mightContain(int hash) {
    long bits = bitsOf(hash);
    return (words[wordOf(hash)] & bits) == bits;
  }

  private int wordOf(int hash) {
    return (int) ((Integer.toUnsignedLong(hash) * words.length) >>> Integer.SIZE);
  }

  /** A shift uses only the low six bits of its distance. */
  private static long bitsOf(int hash) {
    int picks = (int) ((hash * MIX) >>> Integer.SIZE);
    return (1L << (picks >>> 26))
        | (1L << (picks >>> 20))
        | (1L << (picks >>> 14))
        | (1L << (picks >>> 8));
  }
}
