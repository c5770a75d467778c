package dev.faro.shim;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.util.functional.FutureIO;

/**
 * Reads a byte range of a Hadoop file with a vectored read, which requests exactly that range
 * whatever the stream's readahead is.
 */
public final class RangeReads {
  private RangeReads() {}

  public static ByteBuffer read(FSDataInputStream in, long position, int length)
      throws IOException {
    FileRange range = FileRange.createFileRange(position, length);
    in.readVectored(List.of(range), ByteBuffer::allocate);
    return FutureIO.awaitFuture(range.getData());
  }
}
