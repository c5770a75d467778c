package dev.faro.shim;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSDataInputStream;

/**
 * Reads a byte range of a Hadoop file with a positioned read, since Spark 3.5's Hadoop 3.3.4 has no
 * vectored reads.
 */
public final class RangeReads {
  private RangeReads() {}

  public static ByteBuffer read(FSDataInputStream in, long position, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(position, bytes);
    return ByteBuffer.wrap(bytes);
  }
}
