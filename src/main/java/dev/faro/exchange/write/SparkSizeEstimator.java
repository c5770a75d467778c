package dev.faro.exchange.write;

import dev.faro.delivery.write.SparkCodec;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Estimates what Spark's own shuffle would have stored for each partition. AQE sizes tasks by these
 * figures, and Faro's real ones would give each task several times the rows that users tuned for.
 *
 * <p>Frames are taken to hold the same kind of data if their rows are about as long and Faro
 * shrinks them about as much. Each kind has a ratio of its own, from samples of its frames.
 */
final class SparkSizeEstimator {
  /** A kind is sampled at once, again at this many bytes, and then each time that they double. */
  private static final long SECOND_SAMPLE_BYTES = 256 << 10;

  /** The golden ratio, so that samples of later frames fall between those taken so far. */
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
  private final SparkRowSampler stream = new SparkRowSampler();
  private final SparkCodec codec = new SparkCodec();

  /** For these rows, which made a frame of this size. */
  long estimate(RowRange rows, int frameBytes, boolean startsPartition) throws IOException {
    return (startsPartition ? codec.overhead() : 0) + compressedSize(rows, frameBytes);
  }

  /** For these rows if they filled whole blocks of the codec, whatever their partitions. */
  long inBulk(RowRange rows) throws IOException {
    byte[] sample = stream.sample(rows, 0.5);
    return Math.round(
        (double) SparkRowSampler.length(rows)
            * codec.compressedSize(sample)
            / Math.max(1, sample.length));
  }

  private long compressedSize(RowRange rows, int frameBytes) throws IOException {
    long bytes = SparkRowSampler.length(rows);
    double shrinking = (double) bytes / frameBytes;
    // Steps of a factor of two in a row's length, and of its square root in shrinking.
    int key =
        Math.getExponent(shrinking * shrinking) * Long.SIZE
            + Math.getExponent((double) bytes / rows.count());
    Kind kind = kinds.computeIfAbsent(key, unseen -> new Kind());
    int taken = kind.samplesDue();
    kind.bytes += bytes;
    int wanted = Math.min(kind.samplesDue() - taken, (int) (bytes / SparkCodec.SAMPLE_BYTES) + 1);
    double offset = (0.5 + taken * SAMPLE_STRIDE) % 1;
    for (int i = 0; i < wanted; i++) {
      byte[] sample = stream.sample(rows, (i + offset) / wanted);
      kind.sampledBytes += sample.length;
      kind.compressedBytes += codec.compressedSize(sample);
    }
    // Nothing better is known of nested values that are too large to sample.
    return kind.sampledBytes == 0
        ? frameBytes
        : Math.round((double) bytes * kind.compressedBytes / kind.sampledBytes);
  }
}
