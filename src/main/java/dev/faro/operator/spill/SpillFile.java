package dev.faro.operator.spill;

import dev.faro.column.Table;
import dev.faro.frame.FrameHeader;
import dev.faro.operator.TableStream;
import dev.faro.util.Thresholds;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.LimitedInputStream;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file to which a sort or an aggregate spills batches of columns. It is written to its
 * end, then read once in the same order, and is deleted when it has been read or is closed.
 */
public final class SpillFile implements TableStream {
  /** Frames are small, because a merge holds one from each of its runs. */
  private static final int FRAME_BYTES = Thresholds.of(128 << 10, 256);

  /** Smaller frames are read together, until they have this many rows or fill a frame's bytes. */
  private static final int BATCH_ROWS = Thresholds.of(2048, 5);

  private static final int STREAM_BUFFER_BYTES = 16 << 10;

  private final SpillSpace space;
  private final TaskContext task;
  private final int number;
  private final File path;
  private final List<DataType> types;

  /** The frames that hold one long row. Each is read alone, so that a merge need not copy it. */
  private final BitSet longFrames = new BitSet();

  private @Nullable DataOutputStream out;
  private @Nullable DataInputStream in;
  private @Nullable Table batch;
  private boolean writing = true;
  private int framesWritten;
  private int framesRead;
  private long largestFrameBytes;
  private long readBufferBytes;

  SpillFile(SpillSpace space, TaskContext task, int number, File path, List<DataType> types) {
    this.space = space;
    this.task = task;
    this.number = number;
    this.path = path;
    this.types = types;
  }

  public void write(Table table) throws IOException {
    task.killTaskIfInterrupted();
    if (out == null) {
      out =
          new DataOutputStream(
              new BufferedOutputStream(new FileOutputStream(path), STREAM_BUFFER_BYTES));
    }
    long maxRowBytes = table.maxRowBytes();
    long bytes =
        maxRowBytes > FRAME_BYTES
            ? Arrays.stream(table.gatheredRowBytes()).asLongStream().sum()
            : table.usedBytes();
    longFrames.set(framesWritten, table.rows() == 1 && bytes > FRAME_BYTES);
    long frames = 1 + Math.max(bytes / FRAME_BYTES, (table.rows() - 1) / FrameHeader.MAX_ROWS);
    int step = (int) ((table.rows() + frames - 1) / frames);
    for (int from = 0; from < table.rows(); from += step) {
      int rows = Math.min(step, table.rows() - from);
      ByteBuffer frame = space.encode(header(framesWritten++, rows), table, from);
      out.writeInt(frame.remaining());
      out.write(frame.array(), frame.arrayOffset() + frame.position(), frame.remaining());
      task.taskMetrics().incDiskBytesSpilled(Integer.BYTES + (long) frame.remaining());
    }
    // Rows differ in length, so one frame may hold nearly all the bytes of its table.
    largestFrameBytes = Math.max(largestFrameBytes, Math.min(bytes, step * maxRowBytes));
  }

  /** Ends the writing. */
  public void finish() throws IOException {
    if (writing) {
      writing = false;
      space.onWritten();
    }
    if (out != null) {
      out.close();
      out = null;
    }
  }

  /** An estimate of the most heap that it holds while it is read. */
  public long bytesToRead() {
    return STREAM_BUFFER_BYTES + FRAME_BYTES + largestFrameBytes;
  }

  @Override
  public @Nullable Table next() throws IOException {
    task.killTaskIfInterrupted();
    if (framesRead == framesWritten) {
      close();
      return null;
    }
    Table table = batch == null ? new Table(types) : batch;
    table.clear();
    try {
      do {
        readFrame(table);
      } while (framesRead < framesWritten
          && !longFrames.get(framesRead - 1)
          && !longFrames.get(framesRead)
          && table.rows() < BATCH_ROWS
          && table.usedBytes() < FRAME_BYTES / 2);
    } catch (IOException e) {
      throw new IOException("Faro cannot read its spill file " + path + ": " + e, e);
    }
    // A large table or a single row may be passed on as it is, and then belongs to its consumer.
    batch = table.allocatedBytes() <= 4L * FRAME_BYTES && table.rows() > 1 ? table : null;
    setReadBufferBytes(STREAM_BUFFER_BYTES + table.heapBytes());
    return table;
  }

  /** Whether {@link #next} has another table, rather than deleting the file. */
  boolean hasNext() {
    return framesRead < framesWritten;
  }

  /** Returns to the first table. */
  void rewind() {
    IOUtils.closeQuietly(in);
    in = null;
    framesRead = 0;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(out, in);
    out = null;
    in = null;
    batch = null;
    framesRead = framesWritten;
    setReadBufferBytes(0);
    if (writing) {
      writing = false;
      space.onWritten();
    }
    FileUtils.deleteQuietly(path);
    space.onDeleted(this);
  }

  private void readFrame(Table table) throws IOException {
    if (in == null) {
      in =
          new DataInputStream(
              new BufferedInputStream(new FileInputStream(path), STREAM_BUFFER_BYTES));
    }
    int length = in.readInt();
    FrameHeader header = space.decode(new LimitedInputStream(in, Math.max(0, length)), table);
    if (!header.equals(header(framesRead++, header.rows()))) {
      throw new IOException("a frame is not in the place where it was written");
    }
  }

  private FrameHeader header(int sequence, int rows) {
    return new FrameHeader(0, task.taskAttemptId(), number, sequence, /* last= */ false, rows);
  }

  private void setReadBufferBytes(long bytes) {
    space.addReadBufferBytes(bytes - readBufferBytes);
    readBufferBytes = bytes;
  }
}
