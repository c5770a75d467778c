package dev.faro.opaque;

import dev.faro.delivery.write.SparkCodec;
import dev.faro.frame.ByteSink;
import java.io.IOException;
import java.util.Arrays;

/**
 * Estimates how many bytes Spark's sort shuffle would have stored for a map task's records, with
 * the application's compression codec.
 */
final class SortShuffleSizeEstimate {
  private final SparkCodec codec = new SparkCodec();
  private long rawBytes;
  private long nextSample;
  private double ratio;
  private double bytes;

  /**
   * Counts a frame's bytes. It compresses a sample of the first frame, and another whenever the
   * total has doubled.
   */
  void add(ByteSink records, boolean startsPartition) throws IOException {
    rawBytes += records.length();
    if (rawBytes > nextSample) {
      byte[] sample =
          Arrays.copyOf(records.bytes(), Math.min(records.length(), SparkCodec.SAMPLE_BYTES));
      ratio = (double) codec.compressedSize(sample) / sample.length;
      nextSample = 2 * rawBytes;
    }
    bytes += ratio * records.length() + (startsPartition ? codec.overhead() : 0);
  }

  long bytes() {
    return Math.round(bytes);
  }
}
