package dev.faro.delivery.write;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.ShuffleBlockId;

/**
 * Compresses samples with the application's shuffle codec, in order to estimate what Spark's own
 * shuffle would have stored.
 */
public final class SparkCodec {
  /** This is the block size of Spark's default codec. */
  public static final int SAMPLE_BYTES = 32 << 10;

  private int overhead = -1;

  public SparkCodec() {}

  /** Returns the fixed bytes that the codec adds to each shuffle block. */
  public int overhead() throws IOException {
    if (overhead < 0) {
      overhead = storedSize(new byte[1]) - 1;
    }
    return overhead;
  }

  /** Returns the sample's compressed size, without the {@link #overhead}. */
  public int compressedSize(byte[] sample) throws IOException {
    return sample.length == 0 ? 0 : Math.max(1, storedSize(sample) - overhead());
  }

  private static int storedSize(byte[] bytes) throws IOException {
    ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    try (OutputStream out =
        SparkEnv.get()
            .serializerManager()
            .wrapForCompression(new ShuffleBlockId(0, 0, 0), compressed)) {
      out.write(bytes);
    }
    return compressed.size();
  }
}
