package dev.faro.backend.flight;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Writes and reads the index at the end of a {@code flight} map output file. It lists the start
 * offset of each partition, backwards from the end of the file.
 */
final class IndexFooter {
  private IndexFooter() {}

  static void append(Path file, long[] partitionLengths) throws IOException {
    ByteBuffer footer = ByteBuffer.allocate(Long.BYTES * (partitionLengths.length + 1));
    long offset = 0;
    for (int partition = 0; partition < partitionLengths.length; partition++) {
      offset += partitionLengths[partition];
      footer.putLong(footer.capacity() - Long.BYTES * (partition + 2), offset);
    }
    Files.write(file, footer.array(), APPEND);
  }

  /**
   * Returns a partition's start offset. For the partition after the last, that is where the frames
   * end.
   */
  static long startOf(int partition, FileChannel file, long size) throws IOException {
    long entry = size - Long.BYTES * (partition + 1L);
    ByteBuffer start = ByteBuffer.allocate(Long.BYTES);
    if (partition < 0
        || entry < 0
        || file.read(start, entry) != Long.BYTES
        || start.getLong(0) < 0
        || start.getLong(0) > entry) {
      throw new IOException("an output has no valid offset for partition " + partition);
    }
    return start.getLong(0);
  }
}
