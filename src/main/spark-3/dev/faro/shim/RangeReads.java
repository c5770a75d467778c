package dev.faro.shim;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSDataInputStream;

/** Hadoop 3.3.4 has no vectored reads. */
public final class RangeReads {
  private RangeReads() {}

  public static ByteBuffer read(FSDataInputStream in, long position, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(position, bytes);
    return ByteBuffer.wrap(bytes);
  }
}
