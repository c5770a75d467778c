package dev.faro.backend.flight;

import dev.faro.transport.ResponseBody;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Reads one range of partitions from several map output files as a single stream, either for a task
 * on this executor or as an Arrow Flight response.
 */
final class PartitionRangeStream extends InputStream implements ResponseBody {
  private final Iterator<Path> outputs;
  private final int startPartition;
  private final int endPartition;
  private byte[] chunk = new byte[0];
  private @Nullable FileChannel file;
  private long position;
  private long end;
  private boolean closed;

  PartitionRangeStream(Iterator<Path> outputs, int startPartition, int endPartition) {
    this.outputs = outputs;
    this.startPartition = startPartition;
    this.endPartition = endPartition;
  }

  @Override
  public @Nullable ByteBuffer poll() throws IOException {
    // The chunk starts small, since most responses are small in a shuffle with many reducers.
    if (chunk.length < CHUNK_BYTES) {
      chunk = new byte[chunk.length == 0 ? CHUNK_BYTES / 8 : CHUNK_BYTES];
    }
    int length = readNBytes(chunk, 0, chunk.length);
    return length == 0 ? null : ByteBuffer.wrap(chunk, 0, length);
  }

  @Override
  public boolean hasEnded() {
    return true;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public synchronized int read(byte[] target, int offset, int length) throws IOException {
    if (closed) {
      throw new IOException("the read was closed");
    }
    while (file == null || position >= end) {
      closeFile();
      if (!outputs.hasNext()) {
        return -1;
      }
      open(outputs.next());
    }
    // Limit the read, because the JDK copies it through native memory of the same size.
    int wanted = (int) Math.min(Math.min(length, CHUNK_BYTES), end - position);
    int count = file.read(ByteBuffer.wrap(target, offset, wanted), position);
    if (count < 0) {
      throw new EOFException("an output is cut short");
    }
    position += count;
    return count;
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      closeFile();
    } catch (IOException harmless) {
      // The file was only read, so nothing is lost.
    }
  }

  private void open(Path output) throws IOException {
    try {
      file = FileChannel.open(output);
    } catch (NoSuchFileException e) {
      throw new IOException("the output " + output.getFileName() + " is missing", e);
    }
    long size = file.size();
    position = IndexFooter.startOf(startPartition, file, size);
    end = IndexFooter.startOf(endPartition, file, size);
  }

  private void closeFile() throws IOException {
    FileChannel open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }
}
