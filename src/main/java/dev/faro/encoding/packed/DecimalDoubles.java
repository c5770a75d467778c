package dev.faro.encoding.packed;

/**
 * Doubles that were written with a few decimal places, as prices and readings are. Their bits look
 * random, but they pack well as whole numbers of hundredths or the like.
 */
final class DecimalDoubles {
  /** Each is exact, so that dividing by it rounds once. */
  private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

  static final int SCALES = POWERS_OF_TEN.length;

  private DecimalDoubles() {}

  /**
   * Puts a run's whole numbers at the start of {@code out}.
   *
   * @return their decimal places, or -1 unless every value comes back bit for bit
   */
  static int toWhole(long[] bits, int from, int count, long[] out) {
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

  /** Reverses {@link #toWhole}, in place. */
  static void toBits(long[] values, int from, int count, int places) {
    double power = POWERS_OF_TEN[places];
    for (int i = from; i < from + count; i++) {
      values[i] = bitsOf(values[i], power);
    }
  }

  private static long bitsOf(long whole, double power) {
    return Double.doubleToRawLongBits((double) whole / power);
  }
}
