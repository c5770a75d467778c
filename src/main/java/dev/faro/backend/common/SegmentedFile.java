package dev.faro.backend.common;

import static java.nio.file.StandardOpenOption.READ;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/**
 * A temporary file to which a map task appends frames in any order of partitions, and which can
 * then be copied out in partition order.
 */
public final class SegmentedFile implements AutoCloseable {
  private static final int BUFFER_BYTES = 64 << 10;

  private final SegmentIndex segments;
  private final File appended;
  private final OutputStream file;
  private final OutputStream out;

  public SegmentedFile(File appended, int partitions) throws IOException {
    this.segments = new SegmentIndex(partitions);
    this.appended = appended;
    this.file = new FileOutputStream(appended);
    this.out = new BufferedOutputStream(file, BUFFER_BYTES);
  }

  public void write(int partition, ByteBuffer bytes) throws IOException {
    segments.add(partition, bytes.remaining());
    int start = bytes.arrayOffset() + bytes.position();
    // Write in pieces, because the JDK copies each write to native memory of the same size.
    for (int done = 0; done < bytes.remaining(); done += BUFFER_BYTES) {
      out.write(bytes.array(), start + done, Math.min(BUFFER_BYTES, bytes.remaining() - done));
    }
  }

  /** Ends the writing. */
  public void finish() throws IOException {
    out.close();
  }

  public long[] partitionLengths() {
    return segments.partitionLengths();
  }

  /**
   * Copies the frames out in partition order. After {@link #finish}, any thread may call this, more
   * than once.
   */
  public void copyByPartition(OutputStream target) throws IOException {
    try (FileChannel source = FileChannel.open(appended.toPath(), READ)) {
      // Most segments are a few kilobytes, and writing each with transferTo costs twice as much.
      ByteBuffer gathered = ByteBuffer.allocate(BUFFER_BYTES);
      segments.visitByPartition((offset, length) -> copy(source, offset, length, gathered, target));
      target.write(gathered.array(), gathered.arrayOffset(), gathered.position());
    }
  }

  /** Deletes the file, unless it has been moved. */
  @Override
  public void close() throws IOException {
    try {
      file.close();
    } finally {
      Files.deleteIfExists(appended.toPath());
    }
  }

  boolean inOrder() {
    return segments.inOrder();
  }

  private static void copy(
      FileChannel source, long offset, long length, ByteBuffer gathered, OutputStream target)
      throws IOException {
    for (long done = 0; done < length; ) {
      if (gathered.position() == gathered.capacity()) {
        target.write(gathered.array(), gathered.arrayOffset(), gathered.position());
        gathered.clear();
      }
      gathered.limit((int) Math.min(gathered.capacity(), gathered.position() + length - done));
      int read = source.read(gathered, offset + done);
      if (read < 0) {
        throw new EOFException("A temporary shuffle file is shorter than what was written to it");
      }
      done += read;
    }
  }
}
