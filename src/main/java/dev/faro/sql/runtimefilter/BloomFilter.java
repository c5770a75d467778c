package dev.faro.sql.runtimefilter;

/**
 * A Bloom filter of 32-bit hashes, in which a probe reads one word. With four keys for each word,
 * its false positive rate is about 0.5%.
 *
 * @param words all of its state, in a type that Spark registers with Kryo
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BloomFilter(long[] words) {
  static final int KEYS_PER_WORD = 4;

  private static final long MIX = 0x9E3779B97F4A7C15L;

  /** The chance that a key sets a given bit of its word, in four draws. */
  private static final double BIT_CHANCE = 1 - Math.pow(63.0 / 64, 4);

  /** Returns whether the hash was absent. */
  boolean add(int hash) {
    int word = wordOf(hash);
    long before = words[word];
    words[word] = before | bitsOf(hash);
    return words[word] != before;
  }

  /** The other filter must have as many words. */
  void addAll(BloomFilter other) {
    for (int i = 0; i < words.length; i++) {
      words[i] |= other.words[i];
    }
  }

  boolean mightContain(int hash) {
    long bits = bitsOf(hash);
    return (words[wordOf(hash)] & bits) == bits;
  }

  /** Estimates the number of distinct hashes from the share of bits that are set. */
  int estimateKeys() {
    long set = 0;
    for (long word : words) {
      set += Long.bitCount(word);
    }
    return (int) (-words.length * Math.log1p(-set / (64.0 * words.length)) / BIT_CHANCE);
  }

  /** Returns a filter of the same hashes in fewer words, whose number must divide this one's. */
  BloomFilter foldedTo(int length) {
    long[] folded = new long[length];
    int neighbours = words.length / length;
    for (int i = 0; i < words.length; i++) {
      folded[i / neighbours] |= words[i];
    }
    return new BloomFilter(folded);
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
