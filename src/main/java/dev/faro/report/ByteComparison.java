package dev.faro.report;

/**
 * A number of shuffle bytes, paired with an estimate of what Spark's sort shuffle would have stored
 * for the same data.
 */
public record ByteComparison(long shuffleBytes, long shuffleBytesWithoutFaro) {
  static final ByteComparison NONE = new ByteComparison(0, 0);

  static ByteComparison of(Report.Totals totals) {
    return new ByteComparison(totals.shuffleBytes(), totals.shuffleBytesWithoutFaro());
  }

  ByteComparison plus(ByteComparison other) {
    return new ByteComparison(
        shuffleBytes + other.shuffleBytes, shuffleBytesWithoutFaro + other.shuffleBytesWithoutFaro);
  }

  ByteComparison minus(ByteComparison other) {
    return new ByteComparison(
        shuffleBytes - other.shuffleBytes, shuffleBytesWithoutFaro - other.shuffleBytesWithoutFaro);
  }
}
