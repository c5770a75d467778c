package dev.faro.encoding.packed;

/**
 * The greatest common divisor of a block of integers, which is divided out before they are
 * bit-packed. The format calls it the stride. Examples are 100 for whole amounts of money, and a
 * million for timestamps in whole seconds.
 *
 * <p>An exact division is done as a multiplication by the inverse modulo 2^64, which is several
 * times faster than dividing.
 */
record CommonDivisor(long value, long oddInverse, int shift) {
  static final CommonDivisor ONE = new CommonDivisor(1, 1, 0);

  /**
   * Finds the greatest common divisor of the values minus {@code min}, which must not all be zero.
   */
  static CommonDivisor of(long[] values, int count, long min) {
    long divisor = 0;
    CommonDivisor stride = ONE;
    long maxQuotient = 0;
    for (int i = 0; i < count; i++) {
      long offset = values[i] - min;
      // The quotient is in range only if the offset is a multiple of the divisor so far.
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

  /** Divides a number that is an exact multiple of this divisor. */
  long divide(long multiple) {
    return Long.rotateRight(multiple * oddInverse, shift);
  }

  private static CommonDivisor of(long value) {
    int shift = Long.numberOfTrailingZeros(value);
    long odd = value >>> shift;
    // Newton's method: an odd number is its own inverse in the low 3 bits, and each step doubles
    // the correct bits.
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
