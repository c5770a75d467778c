package dev.faro.column;

/** Computes the sizes of the parts of an {@code UnsafeRow} or an {@code UnsafeArrayData}. */
final class UnsafeLayout {
  private UnsafeLayout() {}

  static int bitmapBytes(int bits) {
    return ((bits + 63) >>> 6) * Long.BYTES;
  }

  /** The null bitmap and the slots of a row. */
  static int fixedRowBytes(int fields) {
    return bitmapBytes(fields) + Long.BYTES * fields;
  }

  /** The element count and the null bitmap of an array. */
  static int arrayHeaderBytes(int elements) {
    return Long.BYTES + bitmapBytes(elements);
  }

  static int padded(int bytes) {
    return (bytes + 7) & ~7;
  }

  /** A sum that stops at the largest size, so that an oversized row is refused and not misread. */
  static int plus(int size, long more) {
    return (int) Math.min(size + more, Integer.MAX_VALUE);
  }
}
