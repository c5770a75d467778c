package dev.faro.tools.race;

/**
 * One run of a query.
 *
 * @param cpuSeconds the whole contender JVM's, without any remote service
 * @param peakTaskBytes the most execution memory that Spark recorded for one task
 */
public record Measurement(
    double wallSeconds, double cpuSeconds, long shuffleBytes, long peakTaskBytes) {
  Measurement plus(Measurement other) {
    return new Measurement(
        wallSeconds + other.wallSeconds,
        cpuSeconds + other.cpuSeconds,
        shuffleBytes + other.shuffleBytes,
        Math.max(peakTaskBytes, other.peakTaskBytes));
  }
}
