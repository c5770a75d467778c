package dev.faro.exchange.write;

import dev.faro.delivery.write.SparkCodec;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Estimates how many bytes Spark's own shuffle would have stored for the rows that a map task
 * writes. Map statuses report these estimates because AQE sizes tasks by them. Faro's real, smaller
 * sizes would give each task several times the rows that users tuned for.
 *
 * <p>Frames count as the same kind of data if their rows have a similar length and Faro compresses
 * them by a similar ratio. For each kind, Spark's compression ratio is measured on samples of its
 * frames.
 */
final class SparkSizeEstimator {
  /**
   * A kind of data is sampled when first seen, again at this many bytes, and then each time that
   * its bytes double.
   */
  private static final long SECOND_SAMPLE_BYTES = 256 << 10;

  /** Samples are placed by the golden ratio, so that later ones fall between those taken so far. */
  private static final double SAMPLE_STRIDE = 0.618;

  private static final class Kind {
    long bytes;
    long sampledBytes;
    long compressedBytes;

    int samplesDue() {
      return bytes == 0
          ? 0
          : 1 + Long.SIZE - Long.numberOfLeadingZeros(bytes / SECOND_SAMPLE_BYTES);
    }
  }

  private final Map<Integer, Kind> kinds = new HashMap<>();
  private final SparkRowSampler sampler = new SparkRowSampler();
  private final SparkCodec codec = new SparkCodec();

  /** Estimates Spark's bytes for these rows, which Faro stored in a frame of {@code frameBytes}. */
  long estimate(RowRange rows, int frameBytes, boolean startsPartition) throws IOException {
    return (startsPartition ? codec.overhead() : 0) + compressedSize(rows, frameBytes);
  }

  /**
   * Estimates Spark's bytes for these rows as if they filled whole compression blocks, ignoring
   * their partitions.
   */
  long inBulk(RowRange rows) throws IOException {
    byte[] sample = sampler.sample(rows, 0.5);
    return Math.round(
        (double) SparkRowSampler.length(rows)
            * codec.compressedSize(sample)
            / Math.max(1, sample.length));
  }

  private long compressedSize(RowRange rows, int frameBytes) throws IOException {
    long bytes = SparkRowSampler.length(rows);
    double ratio = (double) bytes / frameBytes;
    // Kinds differ by a factor of 2 in row length, or by a factor of sqrt(2) in the ratio.
    int key =
        Math.getExponent(ratio * ratio) * Long.SIZE
            + Math.getExponent((double) bytes / rows.count());
    Kind kind = kinds.computeIfAbsent(key, unseen -> new Kind());
    int taken = kind.samplesDue();
    kind.bytes += bytes;
    int wanted = Math.min(kind.samplesDue() - taken, (int) (bytes / SparkCodec.SAMPLE_BYTES) + 1);
    double offset = (0.5 + taken * SAMPLE_STRIDE) % 1;
    for (int i = 0; i < wanted; i++) {
      byte[] sample = sampler.sample(rows, (i + offset) / wanted);
      kind.sampledBytes += sample.length;
      kind.compressedBytes += codec.compressedSize(sample);
    }
    // Nested values that are too large to sample give no ratio, so Faro's own size is used.
    return kind.sampledBytes == 0
        ? frameBytes
        : Math.round((double) bytes * kind.compressedBytes / kind.sampledBytes);
  }
}
