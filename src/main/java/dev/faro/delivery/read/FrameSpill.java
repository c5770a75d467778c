package dev.faro.delivery.read;

import dev.faro.frame.ByteSource;
import dev.faro.frame.Frame;
import dev.faro.frame.FrameReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.LimitedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Spills to a temporary file the fetched frames that a reduce task cannot use yet. The file is
 * deleted whenever all of its frames have been taken. Few reads spill, so it is opened anew for
 * each frame. Any thread may call this.
 */
final class FrameSpill {
  record Extent(long offset, int length) {}

  private final TaskContext task;
  private @Nullable File file;
  private long fileBytes;
  private int frames;
  private boolean closed;

  FrameSpill(TaskContext task) {
    this.task = task;
  }

  synchronized Extent append(ByteSource frame) throws IOException {
    if (file == null && !closed) {
      file = SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock()._2();
    }
    try (OutputStream out = new FileOutputStream(requireFile(), true)) {
      out.write(frame.bytes(), frame.position(), frame.remaining());
    }
    Extent extent = new Extent(fileBytes, frame.remaining());
    fileBytes += extent.length();
    frames++;
    task.taskMetrics().incDiskBytesSpilled(extent.length());
    return extent;
  }

  synchronized Frame take(Extent extent, FrameReader reader) throws IOException {
    File from = requireFile();
    Frame frame;
    try (InputStream in = new FileInputStream(from)) {
      in.skipNBytes(extent.offset());
      frame = reader.reread(new LimitedInputStream(in, extent.length()));
    } catch (IOException e) {
      throw new IOException("Faro cannot read its spill file " + from + ": " + e.getMessage(), e);
    }
    if (--frames == 0) {
      delete();
    }
    return frame;
  }

  synchronized void close() {
    closed = true;
    delete();
  }

  private File requireFile() throws IOException {
    if (file == null) {
      throw new IOException("The read has ended");
    }
    return file;
  }

  private void delete() {
    FileUtils.deleteQuietly(file);
    file = null;
    fileBytes = 0;
  }
}
