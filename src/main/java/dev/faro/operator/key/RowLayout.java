package dev.faro.operator.key;

import java.util.List;
import org.apache.spark.sql.types.DataType;

/**
 * The layout of a row as a fixed number of words: one word with a bit for each null field, then the
 * {@linkplain KeyEncoder bits} of its keys, and then those of its other fields. A null is zero, and
 * a string is its id in a dictionary, so two rows have equal keys exactly when those words agree.
 */
public final class RowLayout {
  public static final int MAX_FIELDS = Long.SIZE;

  private static final long MIX = 0x9E3779B97F4A7C15L;

  private final List<DataType> types;
  private final KeyEncoder[] encoders;
  private final int[] offsets;
  private final int width;

  /** The word after the last key. */
  private final int keysEnd;

  /** The keys' bits in the word of nulls. */
  private final long keyNulls;

  /** The types must all be supported as keys, and the first {@code keys} of them are the keys. */
  public RowLayout(List<DataType> types, int keys) {
    if (types.size() > MAX_FIELDS) {
      throw new IllegalArgumentException("A row cannot have " + types.size() + " fields");
    }
    this.types = types;
    this.encoders = types.stream().map(KeyEncoder::of).toArray(KeyEncoder[]::new);
    this.offsets = new int[encoders.length];
    int next = 1;
    for (int field = 0; field < offsets.length; field++) {
      offsets[field] = next;
      next += encoders[field].width();
    }
    this.width = next;
    this.keysEnd = keys < offsets.length ? offsets[keys] : next;
    this.keyNulls = keys == 0 ? 0 : -1L >>> (Long.SIZE - keys);
  }

  public List<DataType> types() {
    return types;
  }

  public KeyEncoder encoder(int field) {
    return encoders[field];
  }

  /** The position of a field's first word within its row. */
  public int offset(int field) {
    return offsets[field];
  }

  /** The number of words in a row. */
  public int width() {
    return width;
  }

  /** Makes a field of the row that starts at {@code at} null. */
  public void setNull(long[] words, int at, int field) {
    words[at] |= 1L << field;
    words[at + offsets[field]] = 0;
    words[at + offsets[field] + encoders[field].width() - 1] = 0;
  }

  /** Hashes the keys of the row that starts at {@code at}. */
  public int hashKeys(long[] words, int at) {
    long hash = words[at] & keyNulls;
    for (int word = 1; word < keysEnd; word++) {
      hash = (Long.rotateLeft(hash * MIX, 31) ^ words[at + word]) * MIX;
      hash ^= hash >>> Integer.SIZE;
    }
    return (int) ((hash * MIX) >>> Integer.SIZE);
  }

  public boolean haveEqualKeys(long[] left, int leftAt, long[] right, int rightAt) {
    long difference = (left[leftAt] ^ right[rightAt]) & keyNulls;
    for (int word = 1; word < keysEnd; word++) {
      difference |= left[leftAt + word] ^ right[rightAt + word];
    }
    return difference == 0;
  }
}
