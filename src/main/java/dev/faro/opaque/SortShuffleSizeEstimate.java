package dev.faro.opaque;

import dev.faro.delivery.write.SparkCodec;
import dev.faro.frame.ByteSink;
import java.io.IOException;
import java.util.Arrays;

/**
 * What Spark's sort shuffle would have stored of a map's records, under the application's codec.
 */
final class SortShuffleSizeEstimate {
  private final SparkCodec codec = new SparkCodec();
  private long rawBytes;
  private long nextSample;
  private double ratio;
  private double bytes;

  /** Samples the first frame, and another each time that the bytes have doubled. */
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
