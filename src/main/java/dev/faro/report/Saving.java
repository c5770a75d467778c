package dev.faro.report;

/** Some shuffle bytes, and an estimate of the same under Spark's sort shuffle. */
public record Saving(long shuffleBytes, long shuffleBytesWithoutFaro) {
  static final Saving NONE = new Saving(0, 0);

  static Saving of(Report.Totals totals) {
    return new Saving(totals.shuffleBytes(), totals.shuffleBytesWithoutFaro());
  }

  Saving plus(Saving other) {
    return new Saving(
        shuffleBytes + other.shuffleBytes, shuffleBytesWithoutFaro + other.shuffleBytesWithoutFaro);
  }

  Saving minus(Saving other) {
    return new Saving(
        shuffleBytes - other.shuffleBytes, shuffleBytesWithoutFaro - other.shuffleBytesWithoutFaro);
  }
}
