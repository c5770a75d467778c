package dev.faro.encoding.packed;

/**
 * Converts doubles that have only a few decimal places, such as prices, to scaled integers and back
 * without loss. The bits of such doubles look random, but the scaled integers bit-pack well.
 */
final class DecimalDoubles {
  /** Each of these is exact as a double, so dividing by it rounds only once. */
  private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

  static final int SCALES = POWERS_OF_TEN.length;

  private DecimalDoubles() {}

  /**
   * Scales {@code count} doubles, given as their bits, and puts the integers at the start of {@code
   * out}.
   *
   * @return the number of decimal places, or -1 if no scale restores every value bit for bit
   */
  static int toScaledLongs(long[] bits, int from, int count, long[] out) {
    for (int places = 0; places < SCALES; places++) {
      double power = POWERS_OF_TEN[places];
      int i = 0;
      for (; i < count; i++) {
        out[i] = (long) Math.rint(Double.longBitsToDouble(bits[from + i]) * power);
        if (bitsOf(out[i], power) != bits[from + i]) {
          break;
        }
      }
      if (i == count) {
        return places;
      }
    }
    return -1;
  }

  /** Reverses {@link #toScaledLongs}, in place. */
  static void toBits(long[] values, int from, int count, int places) {
    double power = POWERS_OF_TEN[places];
    for (int i = from; i < from + count; i++) {
      values[i] = bitsOf(values[i], power);
    }
  }

  private static long bitsOf(long scaled, double power) {
    return Double.doubleToRawLongBits((double) scaled / power);
  }
}
