package dev.faro.encoding.packed;

/**
 * A number that divides every value of a block: 100 for whole amounts of money, a million for
 * timestamps in seconds. Exact division is a multiplication by the inverse modulo 2^64, several
 * times quicker than dividing.
 */
record CommonDivisor(long value, long oddInverse, int shift) {
  static final CommonDivisor ONE = new CommonDivisor(1, 1, 0);

  /** The greatest common divisor of the values less {@code min}, which are not all zero. */
  static CommonDivisor of(long[] values, int count, long min) {
    long divisor = 0;
    CommonDivisor stride = ONE;
    long maxQuotient = 0;
    for (int i = 0; i < count; i++) {
      long offset = values[i] - min;
      // Only multiples divide to a quotient that is in range.
      if (Long.compareUnsigned(stride.divide(offset), maxQuotient) > 0) {
        divisor = gcd(divisor, offset);
        if (divisor == 1) {
          return ONE;
        }
        stride = of(divisor);
        maxQuotient = Long.MAX_VALUE / divisor;
      }
    }
    return stride;
  }

  /** Divides a multiple of this stride. */
  long divide(long multiple) {
    return Long.rotateRight(multiple * oddInverse, shift);
  }

  private static CommonDivisor of(long value) {
    int shift = Long.numberOfTrailingZeros(value);
    long odd = value >>> shift;
    // Newton's method: an odd number is its own inverse in three bits, and each step doubles them.
    long inverse = odd;
    for (int step = 0; step < 5; step++) {
      inverse *= 2 - odd * inverse;
    }
    return new CommonDivisor(value, inverse, shift);
  }

  private static long gcd(long a, long b) {
    return b == 0 ? a : gcd(b, a % b);
  }
}
